package io.keelson.dev;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.RefusedException;
import io.keelson.settings.ClientSettings;
import io.keelson.wire.tls.KeyFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files that an authority writes, in each format and with each mistake. */
class KeyFileTest {
    private static final Optional<String> NONE = Optional.empty();

    @TempDir
    Path folder;

    private Authority authority;
    private KeyFile.Identity node;

    @BeforeEach
    void issue() throws Exception {
        authority = Authority.create(Instant.now());
        node = authority.issue("keelson-node-1", List.of("a.example", "::1"), Instant.now(), Duration.ofDays(1));
    }

    @Test
    void pemIsReadWhateverItsLineEndsAndWhateverStandsBetweenItsBlocks() throws Exception {
        String edited = "Bag Attributes\n" + Authority.pemOf(node).replace("\n", "\r\n") + "trailing words";

        assertThat(fileOf(edited.getBytes(UTF_8)).identity(NONE, NONE)).isEqualTo(node);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PKCS12", "JKS"})
    void aStoreOpensWithItsPasswordAndAWrongOneIsNotShown(String type) throws Exception {
        KeyStore store = KeyStore.getInstance(type);
        store.load(null, null);
        store.setKeyEntry("own", node.key(), "right".toCharArray(), node.chain().toArray(Certificate[]::new));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        store.store(bytes, "right".toCharArray());
        KeyFile file = fileOf(bytes.toByteArray());

        assertThat(file.identity(Optional.of("right"), NONE)).isEqualTo(node);
        assertThatThrownBy(() -> file.identity(Optional.of("hunter2"), NONE))
                .hasMessageContaining("its password")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void eachMistakeIsNamed() throws Exception {
        String pem = Authority.pemOf(node);
        String key = pem.substring(0, pem.indexOf("-----BEGIN CERTIFICATE"));

        assertRefused(
                key + Authority.pemOf(authority.own().chain().get(0)),
                "does not begin with the certificate of its key");
        assertRefused(key, "does not begin with the certificate of its key");
        assertRefused(pem.replace("PRIVATE KEY", "EC PRIVATE KEY"), "openssl pkcs8");
        assertRefused(pem.substring(0, pem.length() - 200), "cannot be opened");
        assertRefused("", "cannot be opened");
        assertThatThrownBy(() -> new KeyFile("the key", folder.resolve("absent")))
                .hasMessageContainingAll("the key", "absent", "cannot be read");
    }

    @Test
    void aSecretThatIsNotValidIsNotShown() {
        assertThatThrownBy(() -> ClientSettings.CATALOG.parse(Map.of("ssl.keystore.password", "hunter\n2")))
                .hasMessageContaining("ssl.keystore.password")
                .hasMessageNotContaining("hunter");
    }

    private void assertRefused(String text, String words) {
        assertThatThrownBy(() -> fileOf(text.getBytes(UTF_8)).identity(NONE, NONE))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(words);
    }

    private KeyFile fileOf(byte[] bytes) throws IOException {
        return new KeyFile("the key", Files.write(folder.resolve("file"), bytes));
    }
}
