package io.keelson.cli.lines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineReaderTest {
    private static final String MARK = Character.toString(0xFEFF);

    @ParameterizedTest
    @ValueSource(strings = {"a\n\n b \n", "a\r\n\r\n b \r\n", "a\n\n b ", "a\r\n\n b \r"})
    void endingsAndAByteOrderMarkChangeNoRecordHoweverTheBytesArrive(String input) throws Exception {
        for (String variant : List.of(input, MARK + input)) {
            for (int bytesPerRead : List.of(1, 2, 100)) {
                assertThat(linesOf(trickle(variant.getBytes(UTF_8), bytesPerRead)))
                        .containsExactly("a", "", " b ");
            }
        }
    }

    @Test
    void anEmptyInputHasNoLines() throws Exception {
        assertThat(linesOf(InputStream.nullInputStream())).isEmpty();
        assertThat(linesOf(trickle(MARK.getBytes(UTF_8), 9))).isEmpty();
    }

    @Test
    void bytesThatAreNotTextPassUnchanged() throws Exception {
        byte[] line = {(byte) 0xE9, 0, '\r', (byte) 0xFF, 'x'};

        assertThat(Lines.read(new TextFormat(null), trickle(line, 9)).get(0).value())
                .isEqualTo(line);
    }

    @Test
    void linesMayBeLongerThanTheBufferAndStraddleIt() throws Exception {
        List<String> lines = new Random(1)
                .ints(30, 0, 600_000)
                .mapToObj(size -> (size + " ").repeat(size / 7))
                .toList();

        assertThat(linesOf(trickle(String.join("\n", lines).getBytes(UTF_8), 65_536)))
                .isEqualTo(lines);
    }

    @Test
    void aCompleteLineDoesNotWaitForTheNext() throws Exception {
        InputStream mustNotBeRead = InputStream.nullInputStream();
        mustNotBeRead.close();

        assertThat(new LineReader(new SequenceInputStream(trickle(Lines.bytes("a\n"), 9), mustNotBeRead)).advance())
                .isTrue();
    }

    @Test
    void aLineOverTheLimitIsRefusedByNumber() throws Exception {
        LineReader lines =
                new LineReader(trickle(Lines.bytes("a\n" + "x".repeat(LineReader.MAX_LINE_BYTES + 1)), 1 << 20));
        lines.advance();

        assertThatThrownBy(lines::advance).hasMessageContaining("limit of 33554432 bytes");
        assertThat(lines.number()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "UTF-16BE", "X-UTF-32BE-BOM"})
    void wideTextIsRefusedWithARemedy(String charset) {
        assertThatThrownBy(() -> linesOf(trickle("one\r\ntwo\r\n".getBytes(Charset.forName(charset)), 3)))
                .hasMessageContaining("iconv");
    }

    private static List<String> linesOf(InputStream input) throws Exception {
        return Lines.read(new TextFormat(null), input).stream()
                .map(record -> Lines.text(record.value()))
                .toList();
    }

    private static InputStream trickle(byte[] input, int bytesPerRead) {
        return new ByteArrayInputStream(input) {
            @Override
            public synchronized int read(byte[] into, int from, int length) {
                return super.read(into, from, Math.min(length, bytesPerRead));
            }
        };
    }
}
