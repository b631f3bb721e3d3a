package io.keelson.wire.tls;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Trusts only nodes. One authority may also sign clients' certificates, and those must never open a peer's port. */
final class Trust extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager authorities;
    private final Pattern subjects;

    /** The certificate is valid, and is not a node's. */
    static final class NotANodeException extends CertificateException {
        private static final long serialVersionUID = 1;

        NotANodeException(String subject) {
            super(subject);
        }
    }

    Trust(X509ExtendedTrustManager authorities, Pattern subjects) {
        this.authorities = authorities;
        this.subjects = subjects;
    }

    /** Trusts whatever these have signed, or else the JDK's own authorities. */
    static X509ExtendedTrustManager in(Optional<List<X509Certificate>> authorities)
            throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (X509Certificate authority : authorities.orElse(List.of())) {
            store.setCertificateEntry(String.valueOf(store.size()), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(authorities.isPresent() ? store : null);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        authorities.checkClientTrusted(chain, type, engine);
        requireNode(chain[0]);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        authorities.checkServerTrusted(chain, type, engine);
        requireNode(chain[0]);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }

    private void requireNode(X509Certificate certificate) throws NotANodeException {
        String subject = certificate.getSubjectX500Principal().getName();
        if (!subjects.matcher(subject).matches()) {
            throw new NotANodeException(subject);
        }
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("Peers are checked only through an engine.");
    }
}
