package io.keelson.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordsTest {
    @ParameterizedTest
    @ValueSource(strings = {"open sesame", "open sesame\n", "open sesame\r\n\r\n", "\uFEFFopen sesame\n"})
    void aFileIsReadAsEditorsSaveIt(String text) throws IOException {
        assertThat(Passwords.read(new ByteArrayInputStream(text.getBytes(UTF_8))))
                .isEqualTo("open sesame");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sesame", "open sesame ", "open\nsesame", "open\0sesame"})
    void whatWouldNotSurviveAProfileIsRefusedWithoutBeingShown(String text) {
        assertThatThrownBy(() -> Passwords.read(new ByteArrayInputStream(text.getBytes(UTF_8))))
                .hasMessageContaining("cannot be a password")
                .hasMessageNotContaining("sesame");
    }
}
