package io.keelson.dev;

import io.keelson.model.CannotRunException;
import io.keelson.security.sasl.Scram;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.SaslSettings;
import io.keelson.settings.SecurityProtocol;
import io.keelson.settings.TlsSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The files that give a cluster on loopback TLS on every listener, logins and an administrator. Its nodes share one
 * certificate, and the authority's key is not kept.
 */
public record DevSecurity(Path folder) {
    private static final Duration LIFE = Duration.ofDays(3650);

    /** Where they are in a cluster's folder. */
    public static DevSecurity in(Path cluster) {
        return new DevSecurity(cluster.toAbsolutePath().resolve("security"));
    }

    /** Writes them, unless they are there. */
    public DevSecurity prepare() throws IOException {
        if (Files.exists(profile())) {
            return this;
        }
        Files.createDirectories(folder);
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        try {
            Authority authority = Authority.create(Instant.now());
            Files.writeString(
                    authority(), Authority.pemOf(authority.own().chain().get(0)));
            Files.writeString(
                    nodeKeys(),
                    Authority.pemOf(authority.issue(
                            Authority.NODE_PREFIX + 0, List.of("127.0.0.1", "localhost"), Instant.now(), LIFE)));
        } catch (GeneralSecurityException cause) {
            throw new CannotRunException(
                    "This JDK cannot make a certificate. Use one with the standard security providers.", cause);
        }
        Files.writeString(passwordFile(), Scram.secret(new SecureRandom()));
        Map<String, String> profile = adminSettings();
        profile.put(
                TlsSettings.TRUSTSTORE_LOCATION.name(),
                authority().getFileName().toString());
        Files.write(
                profile(),
                profile.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList());
        return this;
    }

    /** The administrator's, for {@code --profile}. */
    public Path profile() {
        return folder.resolve("admin.properties");
    }

    public Path authority() {
        return folder.resolve("ca.pem");
    }

    public Path nodeKeys() {
        return folder.resolve("node.pem");
    }

    public Map<String, String> nodeSettings() {
        return Map.of(
                TlsSettings.PROTOCOL_MAP.name(), "CLIENT:SASL_SSL,PEER:SSL,KAFKA:SASL_SSL,HTTP:SASL_SSL",
                TlsSettings.KEYSTORE_LOCATION.name(), nodeKeys().toString(),
                TlsSettings.TRUSTSTORE_LOCATION.name(), authority().toString(),
                AccessSettings.FIRST_ADMIN_PASSWORD_FILE.name(), passwordFile().toString());
    }

    /** The caller may change it. */
    public Map<String, String> adminSettings() throws IOException {
        return new TreeMap<>(Map.of(
                ClientSettings.SECURITY_PROTOCOL.name(), SecurityProtocol.SASL_SSL.name(),
                TlsSettings.TRUSTSTORE_LOCATION.name(), authority().toString(),
                SaslSettings.USERNAME.name(), AccessSettings.FIRST_ADMIN,
                SaslSettings.PASSWORD.name(), Files.readString(passwordFile())));
    }

    private Path passwordFile() {
        return folder.resolve("admin.password");
    }
}
