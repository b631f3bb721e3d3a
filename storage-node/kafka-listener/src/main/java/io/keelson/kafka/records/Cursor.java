package io.keelson.kafka.records;

import io.keelson.kafka.protocol.Directory;
import io.keelson.loop.Alarm;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;

/** One partition of a fetch session: what the client last asked of it, and what it was last told. */
final class Cursor {
    /** A version of Fetch names a topic in one of the two ways, and leaves the other empty. */
    record Key(String topic, Uuid topicId, int index) {
        boolean hasTopicOf(Key other) {
            return topic.equals(other.topic) && topicId.equals(other.topicId);
        }
    }

    private record Marks(long highWatermark, long stableOffset, long startOffset) {}

    final Key key;
    FetchPartition wish = new FetchPartition();

    /** Set while it waits for records to be committed. */
    Alarm watch = Alarm.NONE;

    private Marks told = new Marks(-1, -1, -1);

    Cursor(Key key) {
        this.key = key;
    }

    Target targetIn(Directory directory) {
        return key.topicId.equals(Uuid.ZERO_UUID)
                ? Target.named(directory, key.topic, key.index, wish.currentLeaderEpoch())
                : Target.withId(directory, Directory.idOf(key.topicId), key.index, wish.currentLeaderEpoch());
    }

    /** Notes what the client is about to be told, and says whether its offsets differ from the last time. */
    boolean tell(PartitionData data) {
        Marks before = told;
        told = new Marks(data.highWatermark(), data.lastStableOffset(), data.logStartOffset());
        return !told.equals(before);
    }
}
