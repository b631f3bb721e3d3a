package io.keelson.kafka.records;

import io.keelson.broker.RecordCalls;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Client;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.loop.Alarm;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Isolation;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;

/**
 * The partitions that one connection is fetching. Each is either ready to be read, or watched by its leader and costs
 * nothing until records come. A session that the client or the node does not want lasts for one request.
 */
final class FetchSession implements Client.Kept {
    static final int NO_ID = 0;

    private static final int NEW_SESSION = 0;
    private static final int NO_SESSION = -1;
    private static final int FIRST_WITH_TOPIC_IDS = 13;
    private static final long CURSOR_BYTES = 500;

    private final Client client;
    private final RecordCalls records;
    private final Map<Cursor.Key, Cursor> cursors = new LinkedHashMap<>();

    /** Those that have waited longest for their turn come first. */
    private final Set<Cursor> ready = new LinkedHashSet<>();

    private Runnable onChange = () -> {};
    private Isolation isolation = Isolation.READ_UNCOMMITTED;
    private int id = NO_ID;
    private int lastId;
    private int nextEpoch;
    private boolean usesTopicIds;
    private boolean isClosed;

    FetchSession(Caller caller) {
        client = caller.client();
        records = caller.broker().records();
    }

    static boolean isFull(FetchRequestData request) {
        return request.sessionEpoch() == NEW_SESSION || request.sessionEpoch() == NO_SESSION;
    }

    int id() {
        return id;
    }

    Isolation isolation() {
        return isolation;
    }

    boolean isEmpty() {
        return cursors.isEmpty();
    }

    boolean isClosed() {
        return isClosed;
    }

    /** Takes in what a request has changed, or says why it cannot. */
    KafkaError update(FetchRequestData request, int version) {
        boolean hasTopicIds = version >= FIRST_WITH_TOPIC_IDS;
        if (isFull(request)) {
            end();
            lastId = following(lastId);
            id = request.sessionEpoch() == NEW_SESSION ? lastId : NO_ID;
            usesTopicIds = hasTopicIds;
        } else if (id == NO_ID || request.sessionId() != id) {
            return KafkaError.FETCH_SESSION_ID_NOT_FOUND;
        } else if (request.sessionEpoch() != nextEpoch) {
            return KafkaError.INVALID_FETCH_SESSION_EPOCH;
        } else if (hasTopicIds != usesTopicIds) {
            return KafkaError.FETCH_SESSION_TOPIC_ID_ERROR;
        }
        nextEpoch = following(request.sessionEpoch());
        apply(request);
        if (id == NO_ID || client.mayKeep(CURSOR_BYTES * cursors.size())) {
            return KafkaError.NONE;
        }
        id = NO_ID;
        if (isFull(request)) {
            return KafkaError.NONE;
        }
        end();
        return KafkaError.FETCH_SESSION_ID_NOT_FOUND;
    }

    /** The task runs when a watched partition becomes ready, or the connection ends. */
    void listen(Runnable task) {
        onChange = task;
    }

    List<Cursor> ready() {
        return List.copyOf(ready);
    }

    void wakeAll() {
        cursors.values().forEach(this::wake);
    }

    /** It has had its turn. It stays ready, since the client may ask for the same records again. */
    void onServed(Cursor cursor) {
        ready.remove(cursor);
        ready.add(cursor);
    }

    /** It has nothing to say until its watch fires. */
    void rest(Cursor cursor) {
        ready.remove(cursor);
    }

    void watch(Cursor cursor, PartitionId partition, long offset) {
        cursor.watch.cancel();
        cursor.watch = records.whenFetchable(partition, isolation, offset, () -> {
            if (cursor.equals(cursors.get(cursor.key))) {
                cursor.watch = Alarm.NONE;
                ready.add(cursor);
                onChange.run();
            }
        });
    }

    /** A request has been answered. */
    void onAnswered() {
        onChange = () -> {};
        if (id == NO_ID) {
            end();
        }
    }

    @Override
    public void close() {
        isClosed = true;
        end();
        onChange.run();
    }

    private void apply(FetchRequestData request) {
        Isolation asked = OffsetLookups.isolationOf(request.isolationLevel());
        if (asked != isolation) {
            isolation = asked;
            wakeAll();
        }
        for (FetchTopic topic : request.topics()) {
            for (FetchPartition wish : topic.partitions()) {
                Cursor cursor = cursors.computeIfAbsent(
                        new Cursor.Key(topic.topic(), topic.topicId(), wish.partition()), Cursor::new);
                cursor.wish = wish;
                wake(cursor);
            }
        }
        for (ForgottenTopic topic : isFull(request) ? List.<ForgottenTopic>of() : request.forgottenTopicsData()) {
            for (int index : topic.partitions()) {
                Cursor cursor = cursors.remove(new Cursor.Key(topic.topic(), topic.topicId(), index));
                if (cursor != null) {
                    cursor.watch.cancel();
                    ready.remove(cursor);
                }
            }
        }
    }

    private void wake(Cursor cursor) {
        cursor.watch.cancel();
        cursor.watch = Alarm.NONE;
        ready.add(cursor);
    }

    private void end() {
        cursors.values().forEach(cursor -> cursor.watch.cancel());
        cursors.clear();
        ready.clear();
        id = NO_ID;
        client.mayKeep(0);
    }

    /** Ids and epochs count from 1, and wrap to it. */
    private static int following(int number) {
        return number == Integer.MAX_VALUE ? 1 : Math.max(0, number) + 1;
    }
}
