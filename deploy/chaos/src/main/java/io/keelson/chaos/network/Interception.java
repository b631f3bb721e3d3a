package io.keelson.chaos.network;

import io.keelson.dev.DevSecurity;
import io.keelson.wire.tls.KeyFile;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** Lets a proxy read who has dialled. Between nodes that speak TLS, it speaks that to each with their own key. */
public interface Interception {
    Interception NONE = (socket, isDialler) -> socket;

    /** What to read and write in the socket's place. It does not wait for a handshake. */
    Socket of(Socket socket, boolean isDialler) throws IOException;

    static Interception with(DevSecurity security) throws IOException {
        SSLContext context = contextOf(security);
        return (socket, isDialler) -> {
            SSLSocket secured = (SSLSocket) context.getSocketFactory()
                    .createSocket(socket, socket.getInetAddress().getHostAddress(), socket.getPort(), true);
            secured.setUseClientMode(!isDialler);
            SSLParameters parameters = secured.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"h2"});
            parameters.setNeedClientAuth(true);
            secured.setSSLParameters(parameters);
            return secured;
        };
    }

    private static SSLContext contextOf(DevSecurity security) throws IOException {
        KeyFile.Identity own =
                new KeyFile("The nodes' key", security.nodeKeys()).identity(Optional.empty(), Optional.empty());
        char[] noPassword = new char[0];
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("own", own.key(), noPassword, own.chain().toArray(Certificate[]::new));
            store.setCertificateEntry(
                    "authority",
                    new KeyFile("The authority", security.authority())
                            .authorities(Optional.empty())
                            .get(0));
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, noPassword);
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException cause) {
            throw new IOException("The proxies cannot use the nodes' key", cause);
        }
    }
}
