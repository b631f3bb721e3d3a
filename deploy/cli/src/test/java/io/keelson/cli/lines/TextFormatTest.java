package io.keelson.cli.lines;

import static io.keelson.cli.lines.Lines.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFormatTest {
    @ParameterizedTest
    @CsvSource({"k::v, k, v", "k::v::w, k, v::w", "::v, '', v", "k::, k, ''", "k:v:, , k:v:", "'', , ''"})
    void theFirstSeparatorEndsTheKeyAndALineWithoutOneHasNone(String line, String key, String value) throws Exception {
        TextFormat format = new TextFormat("::");

        var record = Lines.read(format, line + "\n").get(0);

        assertThat(record.key()).isEqualTo(bytes(key));
        assertThat(record.value()).isEqualTo(bytes(value));
        assertThat(Lines.write(format, record.key(), record.value())).isEqualTo(line + "\n");
    }

    @Test
    void withoutASeparatorOnlyTheValueIsShown() throws IOException {
        assertThat(Lines.write(new TextFormat(null), bytes("k"), bytes("v"))).isEqualTo("v\n");
        assertThat(Lines.write(new TextFormat(null), bytes("k"), null)).isEqualTo("\n");
    }
}
