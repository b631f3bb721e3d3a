package io.keelson.cli.lines;

import io.keelson.model.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splits a stream into lines of bytes, without copying or decoding them. A line ends at LF, at CRLF or at the end of
 * the stream, and a UTF-8 byte order mark before the first is dropped. A line is handed out as soon as it is complete.
 */
public final class LineReader {
    /** Room for the largest record, even as JSON. */
    public static final int MAX_LINE_BYTES = 2 * Limits.MAX_INFLATED_BYTES;

    private static final int FIRST_BUFFER_BYTES = 256 << 10;
    private static final byte[] UTF_8_MARK = HexFormat.of().parseHex("efbbbf");
    private static final List<byte[]> WIDE_MARKS =
            Stream.of("fffe", "feff", "0000feff").map(HexFormat.of()::parseHex).toList();

    private final InputStream in;
    private byte[] buffer = new byte[FIRST_BUFFER_BYTES];
    private int filled;
    private boolean isDrained;

    private long number;
    private int start;
    private int end;
    private int nextStart;

    public LineReader(InputStream in) {
        this.in = in;
    }

    /** Moves to the next line, or returns false at the end of the stream. */
    public boolean advance() throws IOException, BadLineException {
        number++;
        start = nextStart;
        end = findNewline(start);
        while (end == filled && !isDrained) {
            int scannedBytes = end - start;
            readMore();
            end = findNewline(start + scannedBytes);
        }
        boolean hasNewline = end < filled;
        nextStart = hasNewline ? end + 1 : end;
        if (number == 1) {
            checkEncoding();
        }
        if (!hasNewline && start == end) {
            return false;
        }
        if (end > start && buffer[end - 1] == '\r') {
            end--;
        }
        return true;
    }

    /** The number of the current line, or of the one that could not be read. The first is 1. */
    public long number() {
        return number;
    }

    /** The size of the current line, with its ending. */
    public int sizeBytes() {
        return nextStart - start;
    }

    /** Holds the line from {@link #start} to {@link #end}, until the next {@link #advance}. */
    byte[] bytes() {
        return buffer;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    private int findNewline(int from) {
        for (int index = from; index < filled; index++) {
            if (buffer[index] == '\n') {
                return index;
            }
        }
        return filled;
    }

    private void readMore() throws IOException, BadLineException {
        if (start > 0) {
            filled -= start;
            System.arraycopy(buffer, start, buffer, 0, filled);
            start = 0;
        } else if (filled == buffer.length) {
            if (filled >= MAX_LINE_BYTES) {
                throw new BadLineException(
                        ("is longer than the limit of %d bytes. Each line is one record: split it, or check how"
                                        + " the input ends its lines.")
                                .formatted(MAX_LINE_BYTES));
            }
            buffer = Arrays.copyOf(buffer, 2 * filled);
        }
        int count = in.read(buffer, filled, buffer.length - filled);
        isDrained = count < 0;
        filled += Math.max(0, count);
    }

    private void checkEncoding() throws BadLineException {
        if (startsWith(UTF_8_MARK)) {
            start += UTF_8_MARK.length;
        } else if (WIDE_MARKS.stream().anyMatch(this::startsWith) || isWideAscii(0) || isWideAscii(1)) {
            throw new BadLineException(
                    "is UTF-16 or UTF-32 text, which cannot be split into lines as bytes. Convert it first,"
                            + " as with: iconv -f UTF-16 -t UTF-8");
        }
    }

    private boolean startsWith(byte[] mark) {
        return end - start >= mark.length && Arrays.equals(buffer, start, start + mark.length, mark, 0, mark.length);
    }

    /** UTF-16 without a mark shows itself by a zero in every other byte. */
    private boolean isWideAscii(int zeroParity) {
        return end - start >= 4
                && IntStream.range(0, end - start).allMatch(i -> (buffer[start + i] == 0) == (i % 2 == zeroParity));
    }
}
