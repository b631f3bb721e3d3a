package io.keelson.server;

import io.keelson.broker.NodeConfig;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.UserChange;
import io.keelson.security.Passwords;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Kerberos;
import io.keelson.security.sasl.Scram;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.SaslSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads and opens what a node's security settings name. Each method refuses a wrong one by throwing. */
final class Safeguards {

    private final NodeConfig config;
    private final Settings settings;
    private final Path folder;

    /** Relative paths start at the folder. */
    Safeguards(NodeConfig config, Path folder) {
        this.config = config;
        this.settings = config.settings();
        this.folder = folder;
    }

    /** Refuses a listener that anyone on the network could use. */
    void requireNoOpenDoor() {
        List<ListenerAddress.Name> open = Stream.of(ListenerAddress.Name.values())
                .filter(name -> config.listens(name)
                        && !AccessSettings.admitsOnlyTheKnown(name, settings)
                        && isBeyondLoopback(config.listener(name)))
                .toList();
        if (!open.isEmpty() && !settings.get(AccessSettings.ALLOW_UNAUTHENTICATED)) {
            throw invalid(("Anyone who can reach this machine could read and change everything through %s, which"
                            + " would listen beyond loopback with no authentication. Either\n"
                            + " secure it: run `keelson tls init`, and set"
                            + " listener.security.protocol.map=CLIENT:SASL_SSL,PEER:SSL,KAFKA:SASL_SSL,HTTP:SASL_SSL"
                            + " as docs/security.md shows; or\n"
                            + "  on a network that you trust, set allow.unauthenticated.listeners=true.")
                    .formatted(open.stream()
                            .map(name -> name + "://" + config.listener(name))
                            .collect(Collectors.joining(" and "))));
        }
    }

    Optional<Supplier<Conversation.Examination>> kerberos() {
        String service = settings.get(SaslSettings.SERVICE_NAME);
        return settings.find(SaslSettings.KEYTAB).map(name -> {
            Path keytab = resolve(SaslSettings.KEYTAB, name);
            if (!Files.isReadable(keytab)) {
                throw invalid("sasl.kerberos.keytab is %s, which cannot be read. Check the path and its permissions."
                        .formatted(UserText.quote(keytab.toString())));
            }
            return () -> Kerberos.examination(service, keytab);
        });
    }

    Optional<UserChange> firstAdmin(RandomGenerator secrets) {
        Setting<String> setting = AccessSettings.FIRST_ADMIN_PASSWORD_FILE;
        return settings.find(setting).map(name -> {
            try (InputStream in = Files.newInputStream(resolve(setting, name))) {
                return Scram.passwordOf(AccessSettings.FIRST_ADMIN, Passwords.read(in), secrets);
            } catch (IOException unreadable) {
                throw invalid("%s cannot be read (%s). Correct it, or take it out once the cluster has its users."
                        .formatted(setting, UserText.escape(unreadable.toString())));
            }
        });
    }

    Optional<AuditFile> auditFile() {
        return settings.find(AccessSettings.AUDIT_LOG_FILE)
                .or(() -> Optional.of("audit-" + config.nodeId() + ".log")
                        .filter(any -> AccessSettings.authenticatesClients(settings)))
                .map(name -> {
                    try {
                        return new AuditFile(
                                resolve(AccessSettings.AUDIT_LOG_FILE, name),
                                settings.get(AccessSettings.AUDIT_LOG_BYTES),
                                config.nodeId());
                    } catch (IOException unwritable) {
                        throw invalid(("The audit log cannot be written (%s). Point audit.log.file into a"
                                        + " folder that this user may write to.")
                                .formatted(UserText.escape(unwritable.toString())));
                    }
                });
    }

    private Path resolve(Setting<String> setting, String name) {
        return NodeConfig.resolve(folder, setting, name);
    }

    /** A name that does not resolve is left for the attempt to bind, which explains it. */
    private static boolean isBeyondLoopback(Address address) {
        try {
            return !InetAddress.getByName(address.host()).isLoopbackAddress();
        } catch (UnknownHostException unknown) {
            return false;
        }
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(new Refusal(ErrorCode.INVALID_SETTING, message));
    }
}
