package io.keelson.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UserTextTest {
    private static final String SMILE = Character.toString(0x1F600);

    @Test
    void leavesPrintableTextAlone() {
        assertThat(UserText.quote("größe " + SMILE)).isEqualTo("'größe " + SMILE + "'");
    }

    @Test
    void escapesWhatCouldForgeALineOrDriveATerminal() {
        assertThat(UserText.escape("a\n\033[2J" + (char) 0x202E)).isEqualTo("a\\u000a\\u001b[2J\\u202e");
    }

    @Test
    void escapesInvisibleCharactersBeyondTheBasicPlane() {
        assertThat(UserText.escape(Character.toString(0xE0041))).isEqualTo("\\udb40\\udc41");
    }

    @Test
    void cutsLongTextAndLeavesNoHalfCharacter() {
        String quoted = UserText.quote("x" + SMILE.repeat(10_000));

        assertThat(quoted).hasSizeLessThan(300).endsWith("...'");
        assertThat(UTF_8.newEncoder().canEncode(quoted)).isTrue();
    }
}
