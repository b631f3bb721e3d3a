package io.keelson.settings;

import io.keelson.batch.Compression;
import java.util.Locale;

/** The codec in which a topic stores its batches. */
public enum TopicCompression {
    /** Whichever each batch arrives in. */
    PRODUCER,
    UNCOMPRESSED,
    GZIP,
    SNAPPY,
    LZ4,
    ZSTD;

    /** The codec in which to store a batch that arrived in this one. */
    public Compression codecFor(Compression arrived) {
        return switch (this) {
            case PRODUCER -> arrived;
            case UNCOMPRESSED -> Compression.NONE;
            case GZIP -> Compression.GZIP;
            case SNAPPY -> Compression.SNAPPY;
            case LZ4 -> Compression.LZ4;
            case ZSTD -> Compression.ZSTD;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
