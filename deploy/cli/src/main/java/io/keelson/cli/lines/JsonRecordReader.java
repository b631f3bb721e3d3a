package io.keelson.cli.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.keelson.client.Header;
import io.keelson.client.ProducerRecord;
import io.keelson.model.UserText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads one line of {@link JsonFormat}. An unknown field is refused, since ignoring it would drop data in silence. */
final class JsonRecordReader {
    static final String EXAMPLE = "Write one object on each line, such as {\"key\":\"k\",\"value\":\"v\"}.";

    private final JsonParser parser;
    private final LineReader line;

    /** The parser is at the line's first token. */
    JsonRecordReader(JsonParser parser, LineReader line) {
        this.parser = parser;
        this.line = line;
    }

    ProducerRecord<byte[], byte[]> read(String topic) throws IOException, BadLineException {
        require(parser.hasToken(JsonToken.START_OBJECT), "is not a JSON object. " + EXAMPLE);
        Field key = new Field("key");
        Field value = new Field("value");
        OptionalLong timestampMillis = OptionalLong.empty();
        List<Header> headers = List.of();
        for (String name = nextField(); name != null; name = nextField()) {
            switch (name) {
                case "key", "keyBase64" -> key.read(name);
                case "value", "valueBase64" -> value.read(name);
                case "timestamp" -> timestampMillis = readTimestamp();
                case "headers" -> headers = readHeaders();
                // Where consume found the record says nothing about where it goes now.
                case "topic", "partition", "offset" -> parser.skipChildren();
                default ->
                    throw new BadLineException(
                            ("has the unknown field %s. Use key, value, keyBase64, valueBase64, headers and timestamp,"
                                            + " or --format text to send each line as it is.")
                                    .formatted(UserText.quote(name)));
            }
        }
        require(parser.nextToken() == null, "goes on after its object. " + EXAMPLE);
        require(value.isGiven, "has no value. Give value or valueBase64; either may be null.");
        return new ProducerRecord<>(topic, OptionalInt.empty(), timestampMillis, key.bytes, value.bytes, headers);
    }

    /** Moves to the value of the object's next field, and returns the field's name. */
    private @Nullable String nextField() throws IOException {
        return parser.nextValue() == JsonToken.END_OBJECT ? null : parser.currentName();
    }

    private OptionalLong readTimestamp() throws IOException, BadLineException {
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
            return OptionalLong.empty();
        }
        require(
                parser.hasToken(JsonToken.VALUE_NUMBER_INT)
                        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER
                        && parser.getLongValue() >= 0,
                "has a wrong timestamp. Give a whole number of milliseconds since 1970.");
        return OptionalLong.of(parser.getLongValue());
    }

    @SuppressWarnings("NullAway") // Java 17 cannot see from a class file that a header's array may be null.
    private List<Header> readHeaders() throws IOException, BadLineException {
        String wrong = "has wrong headers. Write them as [{\"name\":\"n\",\"value\":\"v\"}].";
        List<Header> headers = new ArrayList<>();
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
            return headers;
        }
        require(parser.hasToken(JsonToken.START_ARRAY), wrong);
        while (parser.nextToken() == JsonToken.START_OBJECT) {
            String headerName = null;
            Field value = new Field("header value");
            for (String name = nextField(); name != null; name = nextField()) {
                if (name.equals("value") || name.equals("valueBase64")) {
                    value.read(name);
                } else {
                    require(name.equals("name") && parser.hasToken(JsonToken.VALUE_STRING), wrong);
                    headerName = readText();
                }
            }
            if (headerName == null) {
                throw new BadLineException(wrong);
            }
            headers.add(new Header(headerName, value.bytes));
        }
        require(parser.hasToken(JsonToken.END_ARRAY), wrong);
        return headers;
    }

    private String readText() throws IOException, BadLineException {
        String text = parser.getText();
        require(
                text.codePoints()
                        .noneMatch(point -> point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE),
                "has half of a surrogate pair, which is not text. Put binary data in keyBase64 or valueBase64.");
        return text;
    }

    /** A number, a boolean, an object or an array stands for its own text, exactly as it was written. */
    private byte[] readVerbatim() throws IOException {
        if (parser.currentToken().isScalarValue()) {
            return parser.getText().getBytes(UTF_8);
        }
        int start = line.start() + (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        return Arrays.copyOfRange(
                line.bytes(),
                start,
                line.start() + (int) parser.currentLocation().getByteOffset());
    }

    private byte[] readBase64(String name) throws IOException, BadLineException {
        String wrong = "has a " + name + " that is not base64. Use its standard alphabet, in a string.";
        require(parser.hasToken(JsonToken.VALUE_STRING), wrong);
        try {
            return Base64.getDecoder().decode(parser.getText());
        } catch (IllegalArgumentException notBase64) {
            throw new BadLineException(wrong);
        }
    }

    private static void require(boolean holds, String otherwise) throws BadLineException {
        if (!holds) {
            throw new BadLineException(otherwise);
        }
    }

    /** Bytes that either of two JSON fields may give. */
    private final class Field {
        private final String role;
        private boolean isGiven;
        private byte @Nullable [] bytes;

        Field(String role) {
            this.role = role;
        }

        void read(String name) throws IOException, BadLineException {
            if (isGiven) {
                throw new BadLineException("gives its " + role + " both as text and as base64. Give one.");
            }
            isGiven = true;
            if (parser.hasToken(JsonToken.VALUE_NULL)) {
                bytes = null;
            } else if (name.endsWith(JsonFormat.BASE_64)) {
                bytes = readBase64(name);
            } else {
                bytes = parser.hasToken(JsonToken.VALUE_STRING) ? readText().getBytes(UTF_8) : readVerbatim();
            }
        }
    }
}
