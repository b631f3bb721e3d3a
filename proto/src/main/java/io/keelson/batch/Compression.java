package io.keelson.batch;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.google.protobuf.UnsafeByteOperations;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.SnappyOutputStream;

/** The codecs of a batch's records, with the ids and framings that Kafka's clients use. */
public enum Compression {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    private static final int GZIP_BUFFER_BYTES = 8192;

    /** The default of compression.lz4.level. As in Kafka, it stands for the fast compressor. */
    private static final int FAST_LZ4_LEVEL = 9;

    private final int id;

    Compression(int id) {
        this.id = id;
    }

    int id() {
        return id;
    }

    static Compression ofId(int id) {
        return switch (id) {
            case 0 -> NONE;
            case 1 -> GZIP;
            case 2 -> SNAPPY;
            case 3 -> LZ4;
            case 4 -> ZSTD;
            default -> throw RecordCursor.malformed("it names codec " + id + ", which does not exist");
        };
    }

    /** Compresses all of a heap buffer but its first {@code headerBytes}, which stay as they are. */
    ByteBuffer compress(ByteBuffer plain, int headerBytes) {
        return compress(plain, headerBytes, OptionalInt.empty());
    }

    /** The same at a level of the codec's own scale, if it has one. */
    ByteBuffer compress(ByteBuffer plain, int headerBytes, OptionalInt level) {
        if (this == NONE) {
            return plain;
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream(headerBytes + plain.limit() / 2);
        packed.write(plain.array(), plain.arrayOffset(), headerBytes);
        try (OutputStream encoder = encoder(packed, level)) {
            encoder.write(plain.array(), plain.arrayOffset() + headerBytes, plain.limit() - headerBytes);
        } catch (IOException cause) {
            throw new UncheckedIOException("Cannot compress with " + this, cause);
        }
        return ByteBuffer.wrap(packed.toByteArray());
    }

    ByteBuffer decompress(ByteBuffer packed) {
        if (this == NONE) {
            return packed;
        }
        byte[] plain;
        try (InputStream decoder = decoder(packed)) {
            plain = decoder.readNBytes(Limits.MAX_INFLATED_BYTES + 1);
        } catch (RefusedException refused) {
            throw refused;
        } catch (IOException | RuntimeException cause) {
            // The codec libraries report bad input with all manner of unchecked exceptions.
            throw RecordCursor.malformed("its records are not " + this + " data");
        }
        requireWithinLimit(plain.length);
        return ByteBuffer.wrap(plain);
    }

    static void requireWithinLimit(long inflatedBytes) {
        if (inflatedBytes > Limits.MAX_INFLATED_BYTES) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.BATCH_TOO_LARGE,
                    "The batch inflates past the limit of %d bytes. Send smaller records, or lower batch.size.",
                    Limits.MAX_INFLATED_BYTES));
        }
    }

    private OutputStream encoder(OutputStream out, OptionalInt level) throws IOException {
        return switch (this) {
            case NONE -> out;
            case GZIP -> new LevelledGzip(out, level.orElse(Deflater.DEFAULT_COMPRESSION));
            case SNAPPY -> new SnappyOutputStream(out);
            case LZ4 -> lz4(out, level.orElse(FAST_LZ4_LEVEL));
            case ZSTD ->
                new ZstdOutputStreamNoFinalizer(
                        out, RecyclingBufferPool.INSTANCE, level.orElseGet(Zstd::defaultCompressionLevel));
        };
    }

    private static OutputStream lz4(OutputStream out, int level) throws IOException {
        LZ4Factory lz4 = LZ4Factory.fastestInstance();
        return new LZ4FrameOutputStream(
                out,
                LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB,
                -1,
                level == FAST_LZ4_LEVEL ? lz4.fastCompressor() : lz4.highCompressor(level),
                XXHashFactory.fastestInstance().hash32(),
                LZ4FrameOutputStream.FLG.Bits.BLOCK_INDEPENDENCE);
    }

    private InputStream decoder(ByteBuffer packed) throws IOException {
        InputStream in = UnsafeByteOperations.unsafeWrap(packed).newInput();
        return switch (this) {
            case NONE -> in;
            case GZIP -> new GZIPInputStream(in, GZIP_BUFFER_BYTES);
            case SNAPPY -> SnappyBlocks.decode(in.readAllBytes());
            case LZ4 -> new LZ4FrameInputStream(in);
            case ZSTD -> new ZstdInputStreamNoFinalizer(in, RecyclingBufferPool.INSTANCE);
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static final class LevelledGzip extends GZIPOutputStream {
        LevelledGzip(OutputStream out, int level) throws IOException {
            super(out, GZIP_BUFFER_BYTES);
            def.setLevel(level);
        }
    }
}
