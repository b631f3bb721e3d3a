package io.keelson.client;

import static java.util.Objects.requireNonNull;

/**
 * Where a group goes on reading a partition.
 *
 * @param position that of the next record to read, such as {@link ConsumerRecord#nextPosition}
 * @param metadata a note of your own, of at most the nodes' {@code offset.metadata.max.bytes}; may be empty
 */
public record OffsetAndMetadata(Position position, String metadata) {
    public OffsetAndMetadata {
        requireNonNull(position, "position");
        requireNonNull(metadata, "metadata");
    }

    /** The position, with no note. */
    public static OffsetAndMetadata of(Position position) {
        return new OffsetAndMetadata(position, "");
    }

    /** The offset of the next record to read. */
    public long offset() {
        return position.offset();
    }
}
