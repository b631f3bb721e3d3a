package io.keelson.wire.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Line;
import java.util.Objects;

/** What a call says about its caller. */
final class Headers {
    private static final Metadata.Key<String> AUTHORIZATION =
            Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);
    private static final Metadata.Key<byte[]> CLIENT_ID =
            Metadata.Key.of("keelson-client-id-bin", Metadata.BINARY_BYTE_MARSHALLER);

    private Headers() {}

    /** Either may be empty. */
    static Metadata of(String authorization, String clientId) {
        Metadata headers = new Metadata();
        if (!authorization.isEmpty()) {
            headers.put(AUTHORIZATION, authorization);
        }
        if (!clientId.isEmpty()) {
            headers.put(CLIENT_ID, clientId.getBytes(UTF_8));
        }
        return headers;
    }

    static CallOrigin read(Metadata headers, Line line) {
        byte[] clientId = headers.get(CLIENT_ID);
        return new CallOrigin(
                line,
                Objects.requireNonNullElse(headers.get(AUTHORIZATION), ""),
                clientId == null ? "" : new String(clientId, UTF_8));
    }
}
