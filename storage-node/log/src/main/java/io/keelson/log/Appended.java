package io.keelson.log;

import io.keelson.batch.RecordBatch;

/** A batch in memory, with the leader's wall clock when it appended it. */
record Appended(RecordBatch batch, long timeMillis, boolean startsSegment) {}
