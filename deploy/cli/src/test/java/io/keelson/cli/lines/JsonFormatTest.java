package io.keelson.cli.lines;

import static io.keelson.cli.lines.Lines.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Header;
import io.keelson.model.Limits;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest {
    private final JsonFormat format = new JsonFormat();

    @Test
    void showsTextAsTextAndOtherBytesAsBase64() throws IOException {
        assertThat(Lines.write(format, new byte[] {-1}, bytes("größe\n"), new Header("h", null)))
                .isEqualTo("""
                {"topic":"orders","partition":2,"offset":7,"timestamp":1234,"keyBase64":"/w==","value":"größe\\n",\
                "headers":[{"name":"h","value":null}]}
                """);
    }

    @Test
    void readsBackWhateverItWrites() throws Exception {
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            byte[] key = anyField(random);
            byte[] value = anyField(random);
            Header[] headers = Stream.generate(() -> new Header(anyText(random), anyField(random)))
                    .limit(trial % 3)
                    .toArray(Header[]::new);

            var record =
                    Lines.read(format, Lines.write(format, key, value, headers)).get(0);

            assertThat(record.key()).isEqualTo(key);
            assertThat(record.value()).isEqualTo(value);
            assertThat(record.headers()).containsExactly(headers);
            assertThat(record.timestampMillis()).hasValue(1234);
            assertThat(record.partition()).isEmpty();
        }
    }

    @Test
    void readsBackTheLargestRecord() throws Exception {
        byte[] value = new byte[Limits.MAX_INFLATED_BYTES];

        assertThat(Lines.read(format, Lines.write(format, null, value)).get(0).value())
                .isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{ \"é\": [1, {\"b\": \"}\"}] }", "[]", "1.50", "true"})
    void aValueThatIsNoStringIsStoredAsItWasWritten(String value) throws Exception {
        assertThat(Lines.read(format, " \n\n{\"value\": " + value + " , \"key\":1}\n"))
                .extracting(record -> Lines.text(record.value()))
                .containsExactly(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain text                               | is not valid JSON
            {"value":"v"                             | is not valid JSON
            {"value":"a","value":"b"}                | Duplicate field
            ["v"]                                    | is not a JSON object
            {"value":"a"} {"value":"b"}              | goes on after its object
            {"key":"k"}                              | has no value
            {"valeu":"v"}                            | unknown field 'valeu'
            {"value":"a","valueBase64":"YQ=="}       | both as text and as base64
            {"valueBase64":"*"}                      | valueBase64 that is not base64
            {"value":"\\ud800"}                      | half of a surrogate pair
            {"value":"v","timestamp":-1}             | wrong timestamp
            {"value":"v","timestamp":"today"}        | wrong timestamp
            {"value":"v","headers":{"a":"b"}}        | wrong headers
            {"value":"v","headers":[{"value":"b"}]}  | wrong headers
            {"value":"v","headers":["a"]}            | wrong headers
            """)
    void aBadLineIsRefusedWithItsCause(String line, String cause) {
        assertThatThrownBy(() -> Lines.read(format, line))
                .isInstanceOf(BadLineException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("StreamReadFeature");
    }

    private static byte[] anyField(Random random) {
        byte[] binary = new byte[random.nextInt(4)];
        random.nextBytes(binary);
        return random.nextInt(5) == 0 ? null : random.nextBoolean() ? binary : bytes(anyText(random));
    }

    private static String anyText(Random random) {
        List<String> pieces = List.of("a", "\"", "\\", "\r\n", "\t", "é", "\0", Character.toString(0x1F600));
        return random.ints(random.nextInt(5), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }
}
