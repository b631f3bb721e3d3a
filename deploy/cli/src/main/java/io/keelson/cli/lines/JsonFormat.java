package io.keelson.cli.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Header;
import io.keelson.client.ProducerRecord;
import io.keelson.model.UserText;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import org.jspecify.annotations.Nullable;

/**
 * A line is a JSON object that holds all of a record. Bytes that are text go in a field such as {@code value}, and any
 * others in its twin, {@code valueBase64}. Not thread-safe.
 */
public final class JsonFormat implements LineFormat {
    static final String BASE_64 = "Base64";

    private final JsonFactory json = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(LineReader.MAX_LINE_BYTES)
                    .build())
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build();
    private final CharsetDecoder utf8 = UTF_8.newDecoder();

    /** Ignores a blank line. */
    @Override
    public @Nullable ProducerRecord<byte[], byte[]> read(String topic, LineReader line) throws BadLineException {
        try (JsonParser parser = json.createParser(line.bytes(), line.start(), line.end() - line.start())) {
            return parser.nextToken() == null ? null : new JsonRecordReader(parser, line).read(topic);
        } catch (JsonProcessingException cause) {
            // What follows the first colon or bracket is about the parser's own options and state.
            String problem = cause.getOriginalMessage().replaceFirst("(?s)(: | \\(for ).*", "");
            throw new BadLineException(
                    "is not valid JSON: " + UserText.escape(problem) + ". " + JsonRecordReader.EXAMPLE);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    @Override
    public void write(ConsumerRecord<byte[], byte[]> record, OutputStream out) throws IOException {
        write(record, out, line -> {});
    }

    /** Adds fields to a line. */
    public interface Extra {
        void addTo(JsonGenerator line) throws IOException;
    }

    public void write(ConsumerRecord<byte[], byte[]> record, OutputStream out, Extra extra) throws IOException {
        try (JsonGenerator line = json.createGenerator(out)) {
            line.writeStartObject();
            line.writeStringField("topic", record.topic());
            line.writeNumberField("partition", record.partition());
            line.writeNumberField("offset", record.offset());
            line.writeNumberField("timestamp", record.timestampMillis());
            writeBytes(line, "key", record.key());
            writeBytes(line, "value", record.value());
            line.writeArrayFieldStart("headers");
            for (Header header : record.headers()) {
                line.writeStartObject();
                line.writeStringField("name", header.name());
                writeBytes(line, "value", header.value());
                line.writeEndObject();
            }
            line.writeEndArray();
            extra.addTo(line);
            line.writeEndObject();
            line.writeRaw('\n');
        }
    }

    private void writeBytes(JsonGenerator line, String field, byte @Nullable [] bytes) throws IOException {
        if (bytes == null) {
            line.writeNullField(field);
        } else if (isText(bytes)) {
            line.writeFieldName(field);
            line.writeUTF8String(bytes, 0, bytes.length);
        } else {
            line.writeBinaryField(field + BASE_64, bytes);
        }
    }

    /** Valid UTF-8, with no control character that JSON would need six bytes for. */
    private boolean isText(byte[] bytes) {
        boolean isAscii = true;
        for (byte next : bytes) {
            if (next >= 0 && next < ' ' && next != '\t' && next != '\n' && next != '\r') {
                return false;
            }
            isAscii &= next >= 0;
        }
        return isAscii
                || !utf8.reset()
                        .decode(ByteBuffer.wrap(bytes), CharBuffer.allocate(bytes.length), true)
                        .isError();
    }
}
