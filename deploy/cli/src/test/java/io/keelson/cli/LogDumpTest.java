package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LogDumpTest {
    @Test
    void textStaysReadableAndCannotBeTakenForAnythingElse() {
        assertThat(LogDump.quote(null)).isEqualTo("null");
        assertThat(LogDump.quote(new byte[0])).isEqualTo("\"\"");
        assertThat(LogDump.quote("né \"\\xff".getBytes(UTF_8))).isEqualTo("\"né \\\"\\\\xff\"");
        assertThat(LogDump.quote(HexFormat.of().parseHex("61ff1bc29be282")))
                .isEqualTo("\"a\\xff\\u001b\\u009b\\xe2\\x82\"");
    }

    @Test
    void noBytesComeOutAsAControlCharacter() {
        byte[] bytes = new byte[100_000];
        new Random(1).nextBytes(bytes);

        assertThat(LogDump.quote(bytes)).doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    }
}
