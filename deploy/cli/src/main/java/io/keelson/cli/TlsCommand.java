package io.keelson.cli;

import io.keelson.dev.Authority;
import io.keelson.model.UserText;
import io.keelson.settings.SettingType;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import io.keelson.wire.tls.KeyFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.bouncycastle.util.IPAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The tls subcommands. They need no cluster. */
@Command(name = "tls", description = "Makes a certificate authority, and certificates for nodes and clients.")
final class TlsCommand {
    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9*][A-Za-z0-9.-]{0,252}");
    private static final Pattern CLIENT_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}");
    private static final String AUTHORITY_KEY = "ca-key.pem";

    private final Terminal terminal;

    /** Where the files are, and how long new certificates last. */
    static final class Issuing {
        @Option(names = "--dir", paramLabel = "DIR", description = "The authority's folder. Default: keelson-tls.")
        private Path folder = Path.of("keelson-tls");

        @Option(
                names = "--days",
                paramLabel = "N",
                converter = Days.class,
                description = "How long a certificate is valid. Default: 365.")
        private int days = 365;
    }

    static final class Days extends Within<Integer> {
        Days() {
            super(SettingType.ints(1, 3650));
        }
    }

    TlsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Makes an authority, a certificate for each node, and a profile for clients.")
    void init(
            @Parameters(
                            paramLabel = "HOST[,HOST]...",
                            arity = "1..*",
                            description = "The names and addresses of node 1, then of node 2, and so on.")
                    List<String> nodes,
            @Mixin Issuing issuing)
            throws IOException, GeneralSecurityException {
        List<List<String>> hosts = nodes.stream().map(TlsCommand::hostsIn).toList();
        Path keyFile = issuing.folder.resolve(AUTHORITY_KEY);
        if (Files.exists(keyFile)) {
            throw new CommandFailedException(
                    ("%s holds an authority already. Use `keelson tls node` for another certificate, or"
                                    + " give another --dir.")
                            .formatted(UserText.quote(issuing.folder.toString())));
        }
        Authority authority = Authority.create(Instant.now());
        Files.createDirectories(issuing.folder);
        Files.writeString(
                issuing.folder.resolve("ca.pem"),
                Authority.pemOf(authority.own().chain().get(0)));
        Files.writeString(
                issuing.folder.resolve("client.properties"), "security.protocol=SSL\nssl.truststore.location=ca.pem\n");
        writeSecret(keyFile, Authority.pemOf(authority.own()));
        for (int index = 0; index < hosts.size(); index++) {
            issueForNode(index + 1, hosts.get(index), issuing);
        }
        terminal.say("""
                Copy ca.pem and its own node-N.pem to each node, beside its properties file, and add there:
                  listener.security.protocol.map=CLIENT:SASL_SSL,PEER:SSL,KAFKA:SASL_SSL,HTTP:SASL_SSL
                  ssl.keystore.location=node-N.pem
                  ssl.truststore.location=ca.pem
                  first.admin.password.file=admin.password
                Put a password in that file. Give commands --profile %s, $KEELSON_USER and $KEELSON_PASSWORD.
                Keep %s away from the nodes.""".formatted(
                UserText.quote(issuing.folder.resolve("client.properties").toString()), AUTHORITY_KEY));
    }

    @Command(description = "Issues a node's certificate, or renews it.")
    void node(
            @Parameters(paramLabel = "ID", converter = Within.Count.class) long id,
            @Parameters(paramLabel = "HOST[,HOST]...") String hosts,
            @Mixin Issuing issuing)
            throws IOException, GeneralSecurityException {
        issueForNode(id, hostsIn(hosts), issuing);
    }

    @Command(description = "Issues a client's certificate, or renews it.")
    void client(@Parameters(paramLabel = "NAME") String name, @Mixin Issuing issuing)
            throws IOException, GeneralSecurityException {
        if (!CLIENT_NAME.matcher(name).matches()
                || name.toLowerCase(Locale.ROOT).startsWith(Authority.NODE_PREFIX)) {
            throw new CommandFailedException(
                    "A client cannot be named %s. Use up to 64 letters, digits and . _ @ -, and do not begin with %s."
                            .formatted(UserText.quote(name), Authority.NODE_PREFIX));
        }
        issue(name, List.of(), "client-" + name + ".pem", issuing);
    }

    private void issueForNode(long id, List<String> hosts, Issuing issuing)
            throws IOException, GeneralSecurityException {
        issue(Authority.NODE_PREFIX + id, hosts, "node-" + id + ".pem", issuing);
    }

    private void issue(String commonName, List<String> hosts, String fileName, Issuing issuing)
            throws IOException, GeneralSecurityException {
        Authority authority =
                new Authority(new KeyFile("The key from `keelson tls init`", issuing.folder.resolve(AUTHORITY_KEY))
                        .identity(Optional.empty(), Optional.empty()));
        Path file = issuing.folder.resolve(fileName);
        writeSecret(
                file,
                Authority.pemOf(authority.issue(commonName, hosts, Instant.now(), Duration.ofDays(issuing.days))));
        terminal.say("Wrote %s, valid for %s."
                .formatted(UserText.quote(file.toString()), Amounts.count(issuing.days, "day")));
    }

    private static List<String> hostsIn(String list) {
        List<String> hosts = SettingType.elementsOf(list);
        if (hosts.isEmpty()
                || !hosts.stream().allMatch(host -> HOST.matcher(host).matches() || IPAddress.isValidIPv6(host))) {
            throw new CommandFailedException(
                    "%s is no list of hosts. Give names or IP addresses with no port, and commas between."
                            .formatted(UserText.quote(list)));
        }
        return hosts;
    }

    /** Only its owner can ever read it, and a node that watches it never sees half of it. */
    private static void writeSecret(Path file, String text) throws IOException {
        Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", "");
        Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
