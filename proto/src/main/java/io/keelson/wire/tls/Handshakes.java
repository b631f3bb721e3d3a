package io.keelson.wire.tls;

import io.keelson.model.UserText;
import io.netty.handler.ssl.NotSslRecordException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Says why a TLS handshake failed, and what to do. */
public final class Handshakes {
    /** What a TLS port tells a client that speaks none. */
    public static final String NEEDS_TLS =
            "that port speaks only TLS. Set security.protocol=SSL or SASL_SSL on a client, and the same"
                    + " listener.security.protocol.map on every node";

    private static final int MAX_CAUSES = 10;

    private Handshakes() {}

    /** Empty if TLS is not to blame. The words are about the other end. */
    public static Optional<String> explain(@Nullable Throwable failure) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        if (causes.stream().noneMatch(SSLException.class::isInstance)) {
            return Optional.empty();
        }
        Throwable root = causes.get(causes.size() - 1);
        String message = String.valueOf(root.getMessage());
        if (root instanceof NotSslRecordException) {
            return Optional.of("it does not speak TLS. Turn TLS on at both ends, or at neither");
        }
        if (root instanceof CertificateExpiredException || root instanceof CertificateNotYetValidException) {
            return Optional.of("its certificate has expired or is not yet valid, %s. Renew it, or set the clocks"
                    .formatted(UserText.quote(message)));
        }
        if (root instanceof Trust.NotANodeException) {
            return Optional.of(
                    "its certificate is for %s, which is no node. Issue it a node's, or widen ssl.peer.subjects"
                            .formatted(UserText.quote(message)));
        }
        if (causes.stream()
                .anyMatch(cause ->
                        cause instanceof CertPathBuilderException || cause instanceof CertPathValidatorException)) {
            return Optional.of("its certificate is not signed by an authority in ssl.truststore.location. Add that"
                    + " authority's certificate there");
        }
        if (root instanceof CertificateException && message.matches("(?s)No (subject alternative|name matching).*")) {
            return Optional.of(
                    "its certificate is for another host, %s. Dial a name that it has, or issue it one for this"
                            .formatted(UserText.quote(message)));
        }
        if (message.contains("fatal alert") && message.matches(".*(certificate|unknown_ca).*")) {
            return Optional.of("it refused this end's certificate, or the lack of one. Check ssl.keystore.location"
                    + " here, and what it trusts");
        }
        return root instanceof SSLException || root instanceof CertificateException
                ? Optional.of("TLS failed with %s. Check the TLS settings of both ends"
                                .formatted(UserText.quote(message)))
                        .filter(any -> causes.stream().anyMatch(SSLHandshakeException.class::isInstance))
                : Optional.empty();
    }
}
