package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.ClientBuilder;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The option that says where the cluster is, and the set-up that every command's client shares. */
final class Connection {
    private static final Duration API_TIMEOUT = Duration.ofSeconds(15);

    @Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT,...",
            description = "Nodes of the cluster. Default: $KEELSON_BOOTSTRAP, or 127.0.0.1:7400.")
    private String bootstrap = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "");

    String bootstrap() {
        return bootstrap.isBlank() ? "127.0.0.1:7400" : bootstrap;
    }

    Admin admin(Terminal terminal) {
        return prepare(Admin.builder(bootstrap()), terminal).build();
    }

    static <B extends ClientBuilder<B>> B prepare(B builder, Terminal terminal) {
        Logging.forClient();
        return builder.apiTimeout(API_TIMEOUT).onTrouble(new Troubles(terminal));
    }
}
