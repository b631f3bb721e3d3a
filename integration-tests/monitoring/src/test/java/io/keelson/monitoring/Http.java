package io.keelson.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.cluster.Sandbox;
import io.keelson.model.Address;
import io.keelson.wire.tls.KeyFile;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A client of the HTTP port that sends exactly the headers that it is given, as the JDK's own will not. */
record Http(Address address, SocketFactory sockets, Map<String, String> headers) {
    record Reply(int status, String head, String body) {
        JsonNode json() throws IOException {
            assertThat(status).as(body).isEqualTo(200);
            return new ObjectMapper().readTree(body);
        }

        @Override
        public String toString() {
            return status + " " + body;
        }
    }

    static Http to(Address address) {
        return new Http(
                address,
                SocketFactory.getDefault(),
                Map.of("Host", address.toString(), "Content-Type", "application/json"));
    }

    Http trusting(Path authority) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry(
                "authority",
                new KeyFile("The authority", authority)
                        .authorities(Optional.empty())
                        .get(0));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        return new Http(address, tls.getSocketFactory(), headers);
    }

    Http with(String header, String value) {
        Map<String, String> more = new TreeMap<>(headers);
        more.put(header, value);
        return new Http(address, sockets, more);
    }

    Http as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    Reply get(String target) throws IOException {
        return send("GET " + target, "");
    }

    /** The body has single quotes for double ones. */
    Reply send(String methodAndTarget, String body) throws IOException {
        StringBuilder request = new StringBuilder(methodAndTarget + " HTTP/1.1\r\nConnection: close\r\n");
        headers.forEach((name, value) -> request.append(name + ": " + value + "\r\n"));
        return raw(request + "Content-Length: " + body.getBytes(UTF_8).length + "\r\n\r\n" + body.replace('\'', '"'));
    }

    Reply raw(String request) throws IOException {
        try (Socket socket = sockets.createSocket(address.host(), address.port())) {
            socket.setSoTimeout((int) Sandbox.PATIENCE.toMillis());
            socket.getOutputStream().write(request.getBytes(UTF_8));
            String[] parts = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            return new Reply(Integer.parseInt(parts[0].split(" ")[1]), parts[0], parts[1]);
        }
    }
}
