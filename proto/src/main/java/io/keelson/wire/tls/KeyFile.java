package io.keelson.wire.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file of keys and certificates, as it was when it was read. Whatever is wrong with it is a {@link RefusedException}.
 */
public final class KeyFile {
    private static final int MAX_BYTES = 4 << 20;
    private static final Pattern PEM_BLOCK = Pattern.compile("-----BEGIN ([A-Z ]+)-----([^-]*)");
    private static final Map<String, String> SIGNATURES =
            new TreeMap<>(Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA", "EdDSA", "EdDSA"));

    /** The first certificate is that of the key. */
    public record Identity(PrivateKey key, List<X509Certificate> chain) {}

    private final String role;
    private final Path path;
    private final byte[] bytes;

    /** The role is what messages call it, such as the setting that names it. */
    public KeyFile(String role, Path path) {
        this.role = role;
        this.path = path;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException cause) {
            throw refuse("cannot be read (%s). Check the path and its permissions."
                    .formatted(cause.getClass().getSimpleName()));
        }
        if (bytes.length > MAX_BYTES) {
            throw refuse("is larger than " + MAX_BYTES + " bytes. Check the path.");
        }
    }

    ByteBuffer content() {
        return ByteBuffer.wrap(bytes).asReadOnlyBuffer();
    }

    public Identity identity(Optional<String> password, Optional<String> keyPassword) {
        try {
            Identity identity = isPem()
                    ? new Identity(pemKey(), pemCertificates())
                    : storedIdentity(password, keyPassword.or(() -> password));
            if (identity.chain.isEmpty() || !arePaired(identity.key, identity.chain.get(0))) {
                throw refuse("does not begin with the certificate of its key. Put the key, its certificate and"
                        + " then any intermediate ones in it.");
            }
            return identity;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException cause) {
            throw unopened(cause);
        }
    }

    public List<X509Certificate> authorities(Optional<String> password) {
        try {
            List<X509Certificate> all = isPem() ? pemCertificates() : storedCertificates(password);
            if (all.isEmpty()) {
                throw refuse("shows no certificate. Give that of the authority, and the password if the file has one.");
            }
            return all;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException cause) {
            throw unopened(cause);
        }
    }

    private boolean isPem() {
        return PEM_BLOCK.matcher(new String(bytes, UTF_8)).find();
    }

    private List<byte[]> pemBlocks(String label) {
        return PEM_BLOCK
                .matcher(new String(bytes, UTF_8))
                .results()
                .filter(block -> label.equals(block.group(1)))
                .map(block -> Base64.getMimeDecoder().decode(block.group(2)))
                .toList();
    }

    private List<X509Certificate> pemCertificates() throws CertificateException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (byte[] block : pemBlocks("CERTIFICATE")) {
            certificates.add((X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(block)));
        }
        return certificates;
    }

    private PrivateKey pemKey() throws GeneralSecurityException {
        List<byte[]> keys = pemBlocks("PRIVATE KEY");
        if (keys.size() != 1) {
            throw refuse("needs exactly one key under BEGIN PRIVATE KEY. Convert one of another form with"
                    + " `openssl pkcs8 -topk8 -nocrypt`, or use PKCS12 to keep it encrypted.");
        }
        for (String algorithm : SIGNATURES.keySet()) {
            try {
                return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(keys.get(0)));
            } catch (InvalidKeySpecException another) {
                // The next algorithm may be its own.
            }
        }
        throw refuse("has a key that is damaged, or is none of " + SIGNATURES.keySet() + ". Issue another.");
    }

    private Identity storedIdentity(Optional<String> password, Optional<String> keyPassword)
            throws GeneralSecurityException, IOException {
        KeyStore store = open(password);
        List<Identity> found = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.getKey(alias, keyPassword.orElse("").toCharArray()) instanceof PrivateKey key) {
                found.add(new Identity(
                        key,
                        Stream.ofNullable(store.getCertificateChain(alias))
                                .flatMap(Stream::of)
                                .map(X509Certificate.class::cast)
                                .toList()));
            }
        }
        if (found.size() != 1) {
            throw refuse("holds %d private keys. Give a file with one.".formatted(found.size()));
        }
        return found.get(0);
    }

    private List<X509Certificate> storedCertificates(Optional<String> password)
            throws GeneralSecurityException, IOException {
        KeyStore store = open(password);
        List<X509Certificate> certificates = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.isCertificateEntry(alias)) {
                certificates.add((X509Certificate) store.getCertificate(alias));
            }
        }
        return certificates;
    }

    /** The JDK reads JKS as this type too. */
    private KeyStore open(Optional<String> password) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(
                new ByteArrayInputStream(bytes),
                password.map(String::toCharArray).orElse(null));
        return store;
    }

    private static boolean arePaired(PrivateKey key, X509Certificate certificate) throws GeneralSecurityException {
        if (!key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())) {
            return false;
        }
        Signature signature = Signature.getInstance(SIGNATURES.getOrDefault(key.getAlgorithm(), key.getAlgorithm()));
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        return signature.verify(signed);
    }

    private RefusedException unopened(Exception cause) {
        return refuse("cannot be opened: %s. Check that it is PEM or PKCS12, and its password."
                .formatted(UserText.quote(String.valueOf(cause.getMessage()))));
    }

    private RefusedException refuse(String causeAndRemedy) {
        return new RefusedException(Refusal.of(
                ErrorCode.INVALID_SETTING, "%s, %s, %s", role, UserText.quote(path.toString()), causeAndRemedy));
    }
}
