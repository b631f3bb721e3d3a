package io.keelson.cli;

import io.keelson.client.Admin;
import io.keelson.client.ClientBuilder;
import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.Serializers;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.PropertiesFile;
import io.keelson.settings.SaslSettings;
import io.keelson.settings.SecurityProtocol;
import io.keelson.settings.Setting;
import io.keelson.settings.TlsSettings;
import io.keelson.tools.Clients;
import io.keelson.tools.CommandFailedException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The option that says where the cluster is, and the set-up that every command's client shares. */
final class Connection {
    private static final Duration API_TIMEOUT = Duration.ofSeconds(15);

    @Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT,...",
            description = "Nodes of the cluster. Default: $KEELSON_BOOTSTRAP, or 127.0.0.1:7400.")
    private String bootstrap = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "");

    @Option(
            names = "--profile",
            paramLabel = "FILE",
            description = "A properties file of client settings, such as credentials. Default:"
                    + " $KEELSON_PROFILE. $KEELSON_USER and $KEELSON_PASSWORD come before it.")
    private String profile = System.getenv().getOrDefault("KEELSON_PROFILE", "");

    String bootstrap() {
        return bootstrap.isBlank()
                ? profile().getOrDefault(ClientSettings.BOOTSTRAP_SERVERS.name(), "127.0.0.1:7400")
                : bootstrap;
    }

    /** What every client of the command is to have. */
    Map<String, String> settings() {
        Map<String, String> settings = profile();
        settings.put(ClientSettings.BOOTSTRAP_SERVERS.name(), bootstrap());
        Map.of("KEELSON_USER", SaslSettings.USERNAME, "KEELSON_PASSWORD", SaslSettings.PASSWORD)
                .forEach((variable, setting) -> Optional.ofNullable(System.getenv(variable))
                        .filter(value -> !value.isEmpty())
                        .ifPresent(value -> settings.put(setting.name(), value)));
        if (settings.containsKey(SaslSettings.USERNAME.name())) {
            // One profile then serves both those who log in and those who have a certificate.
            settings.compute(
                    ClientSettings.SECURITY_PROTOCOL.name(),
                    (name, given) -> "SSL".equalsIgnoreCase(given) ? SecurityProtocol.SASL_SSL.name() : given);
        }
        return settings;
    }

    Admin admin(Terminal terminal) {
        return prepare(Admin.builder(bootstrap()), terminal).build();
    }

    Clients clients(Terminal terminal) {
        return new Clients() {
            @Override
            public Consumer<byte[], byte[]> consumer(Map<String, String> settings) {
                return prepare(Consumer.builder(bootstrap(), Deserializers.bytes(), Deserializers.bytes()), terminal)
                        .setAll(settings)
                        .build();
            }

            @Override
            public Producer<byte[], byte[]> producer(Map<String, String> settings) {
                return prepare(Producer.builder(bootstrap(), Serializers.bytes(), Serializers.bytes()), terminal)
                        .setAll(settings)
                        .build();
            }
        };
    }

    <B extends ClientBuilder<B>> B prepare(B builder, Terminal terminal) {
        Logging.forClient();
        return builder.apiTimeout(API_TIMEOUT).setAll(settings()).onTrouble(new Troubles(terminal));
    }

    /** Its relative paths start at the file. */
    private Map<String, String> profile() {
        if (profile.isBlank()) {
            return new TreeMap<>();
        }
        try {
            Path file = Path.of(profile);
            Map<String, String> given =
                    new TreeMap<>(PropertiesFile.read(file, ClientSettings.CATALOG, "a file of client settings")
                            .given());
            for (Setting<String> location :
                    List.of(TlsSettings.KEYSTORE_LOCATION, TlsSettings.TRUSTSTORE_LOCATION, SaslSettings.KEYTAB)) {
                given.computeIfPresent(
                        location.name(),
                        (name, path) -> file.resolveSibling(path).toString());
            }
            return given;
        } catch (RefusedException | InvalidPathException wrong) {
            throw new CommandFailedException(
                    "Cannot use the profile %s: %s".formatted(UserText.quote(profile), wrong.getMessage()));
        }
    }
}
