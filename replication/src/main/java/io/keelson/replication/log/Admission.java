package io.keelson.replication.log;

import io.keelson.model.Refusal;

/** What a producer's history says of its next batch. */
public sealed interface Admission {
    Admission APPEND = new Append();

    /** The batch is new, and next in order. */
    record Append() implements Admission {}

    /** The batch is already in the log at this offset, though perhaps not committed. */
    record Repeat(long baseOffset) implements Admission {}

    /** The batch must not be written. */
    record Refuse(Refusal refusal) implements Admission {}
}
