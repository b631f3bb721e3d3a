package io.keelson.client.fetch;

import io.keelson.batch.RecordBatch;
import io.keelson.client.Position;
import io.keelson.client.Trouble;
import io.keelson.model.TopicId;
import java.util.OptionalLong;

/** What a {@link Feed} passes from the loop to the thread that polls, in order. */
sealed interface Arrival {
    /** The feed reads the topic with this id. */
    record Bound(TopicId topicId) implements Arrival {}

    /** Reading goes on from here: a search has ended, or the offsets before it hold no more records. */
    record Moved(Position position) implements Arrival {}

    /** How far clean-up had got when the batches that follow were read. */
    record Marks(long startOffset, long compactedEndOffset, long tombstoneEndOffset) implements Arrival {}

    /** A batch whose checksum is yet to be verified. It may begin before the position. */
    record Fetched(RecordBatch batch) implements Arrival {}

    /** The feed has ended. */
    record Failed(Trouble why, OptionalLong offset) implements Arrival {}
}
