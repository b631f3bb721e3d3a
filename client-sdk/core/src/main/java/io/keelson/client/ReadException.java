package io.keelson.client;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A consumer cannot go on in one partition, and has skipped nothing. Every poll throws this again until you seek in
 * that partition, pause it or assign without it. If the topic was never found, the consumer also keeps looking for it.
 */
public final class ReadException extends KeelsonException {
    private static final long serialVersionUID = 1;

    private final TopicPartition partition;
    private final @Nullable Long offset;

    public ReadException(
            Reason reason, String message, TopicPartition partition, OptionalLong offset, @Nullable Throwable cause) {
        super(reason, message, cause);
        this.partition = partition;
        this.offset = offset.isPresent() ? offset.getAsLong() : null;
    }

    public TopicPartition partition() {
        return partition;
    }

    /**
     * Where the trouble is, if it has a place. For {@link Reason#SERIALIZATION} it is the record's offset: seek to the
     * next to skip the record. For {@link Reason#LOG_DIVERGED} it is the first offset that was replaced: seek there to
     * read the new records.
     */
    public OptionalLong offset() {
        return offset == null ? OptionalLong.empty() : OptionalLong.of(offset);
    }
}
