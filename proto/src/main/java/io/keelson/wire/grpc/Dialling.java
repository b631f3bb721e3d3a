package io.keelson.wire.grpc;

import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.sasl.Credentials;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import io.keelson.wire.Mandate;
import io.keelson.wire.tls.Tls;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * How one end presents itself to those that it dials.
 *
 * @param clientId may be empty
 */
public record Dialling(Optional<Tls> tls, Optional<Credentials> credentials, String clientId, Optional<Detour> detour) {
    public static final Dialling ANONYMOUS = new Dialling(Optional.empty(), Optional.empty(), "");

    /**
     * Takes a client's calls to the nodes' peer ports.
     *
     * @param peerAddresses gives a node's for its client address, on any thread
     */
    public record Detour(Mandate mandate, UnaryOperator<Address> peerAddresses) {}

    public Dialling(Optional<Tls> tls, Optional<Credentials> credentials, String clientId) {
        this(tls, credentials, clientId, Optional.empty());
    }

    /**
     * Reads a client's settings and its files. Close its TLS when done.
     *
     * @throws RefusedException if any is wrong
     */
    public static Dialling ofClient(Settings settings) {
        Optional<Credentials> credentials = Credentials.in(settings);
        if (settings.isSet(TlsSettings.TRUSTSTORE_LOCATION) && !settings.isSet(ClientSettings.SECURITY_PROTOCOL)) {
            throw new RefusedException(new Refusal(
                    ErrorCode.INVALID_SETTING,
                    "ssl.truststore.location is set, and yet nothing would be encrypted. Set"
                            + " security.protocol to SSL, or to PLAINTEXT."));
        }
        return new Dialling(
                settings.get(ClientSettings.SECURITY_PROTOCOL).hasTls()
                        ? Optional.of(new Tls(Tls.Use.CLIENT, settings, Path.of("")))
                        : Optional.empty(),
                credentials,
                settings.find(ClientSettings.CLIENT_ID).orElse(""));
    }
}
