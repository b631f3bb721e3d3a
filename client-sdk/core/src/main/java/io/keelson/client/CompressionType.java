package io.keelson.client;

/** How a producer compresses each batch. Consumers need no setting to read it. */
public enum CompressionType {
    NONE,
    GZIP,
    SNAPPY,
    LZ4,
    ZSTD
}
