package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.batch.RecordHeader;
import io.keelson.log.StoredLog;
import io.keelson.model.UserText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes a log out for a person to read: a line for each segment and batch and, if asked, for each record. */
final class LogDump {
    private final Writer out;
    private final long fromOffset;
    private final boolean showsRecords;

    LogDump(Writer out, long fromOffset, boolean showsRecords) {
        this.out = out;
        this.fromOffset = fromOffset;
        this.showsRecords = showsRecords;
    }

    void write(StoredLog log) throws IOException {
        line("log %s start=%d end=%d compacted-to=%d"
                .formatted(log.name().folderName(), log.startOffset(), log.endOffset(), log.compactedEndOffset()));
        List<StoredLog.Part> segments = log.segments();
        for (int i = 0; i < segments.size(); i++) {
            StoredLog.Part segment = segments.get(i);
            if (segment.endOffset() > fromOffset) {
                line("segment %s offsets=%d-%d records=%d bytes=%d%s"
                        .formatted(
                                segment.file().getFileName(),
                                segment.baseOffset(),
                                segment.endOffset() - 1,
                                segment.recordCount(),
                                segment.sizeBytes(),
                                segment.lastAppendMillis() == 0
                                        ? ""
                                        : " appended=" + Instant.ofEpochMilli(segment.lastAppendMillis())));
                log.forEachBatch(i, batch -> write(batch, log.startOffset()));
            }
        }
    }

    /** In double quotes, as text where it is UTF-8 and as {@code \xNN} where it is not. It cannot drive a terminal. */
    static String quote(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        CharsetDecoder utf8 = UTF_8.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        while (rest.hasRemaining()) {
            CoderResult result = utf8.decode(rest, text.clear(), true);
            quoted.append(
                    UserText.escape(text.flip().toString().replace("\\", "\\\\").replace("\"", "\\\"")));
            for (int left = result.isError() ? result.length() : 0; left > 0; left--) {
                quoted.append("\\x").append(HexFormat.of().toHexDigits(rest.get()));
            }
        }
        return quoted.append('"').toString();
    }

    private void write(RecordBatch batch, long startOffset) {
        if (batch.endOffset() <= fromOffset) {
            return;
        }
        String place =
                " offsets=" + batch.baseOffset() + "-" + (batch.endOffset() - 1) + " epoch=" + batch.leaderEpoch();
        if (batch.recordCount() == 0) {
            line((batch.isLoss() ? "  loss" : "  gap") + place);
            return;
        }
        String producer = batch.hasProducer()
                ? " producer=" + batch.producerId() + "/" + batch.producerEpoch() + " sequence=" + batch.baseSequence()
                : "";
        line("  batch" + place + " records=" + batch.recordCount() + " bytes=" + batch.sizeBytes() + " codec="
                + batch.compression().name().toLowerCase(Locale.ROOT) + producer
                + (batch.endOffset() <= startOffset ? " deleted" : ""));
        if (showsRecords) {
            for (RecordCursor record = batch.records(); record.advance(); ) {
                if (record.offset() >= fromOffset) {
                    write(record, record.offset() < startOffset);
                }
            }
        }
    }

    private void write(RecordCursor record, boolean isDeleted) {
        StringBuilder line = new StringBuilder("    record offset=")
                .append(record.offset())
                .append(isDeleted ? " deleted" : "")
                .append(" time=")
                .append(Instant.ofEpochMilli(record.timestampMillis()))
                .append(" key=")
                .append(quote(record.key()))
                .append(" value=")
                .append(quote(record.value()));
        for (RecordHeader header : record.headers()) {
            line.append(" header=")
                    .append(quote(header.name().getBytes(UTF_8)))
                    .append(':')
                    .append(quote(header.value()));
        }
        line(line.toString());
    }

    private void line(String text) {
        try {
            out.append(text).append('\n');
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
