package io.keelson.kafka.records;

import io.keelson.broker.MemoryBudget;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.security.Measure;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.LeaderIdAndEpoch;
import org.apache.kafka.common.message.FetchResponseData.NodeEndpoint;

/**
 * One Fetch request. It makes a pass over the partitions that are ready, and replies if it has enough. If not, it lets
 * go of what it has read, and makes another pass when there is more, or when its time is up.
 */
final class Fetch {
    private static final int FIRST_WITH_HINTS = 16;
    private static final int LONGEST_WAIT_MILLIS = 60_000;
    private static final int MAX_REPLY_BYTES = 4 << 20;

    /** Keeps a trickle of records from causing a pass each, while a client waits for many bytes. */
    private static final long PAUSE_MILLIS = 10;

    private final Caller caller;
    private final Loop loop;
    private final MemoryBudget memory;
    private final FetchSession session;
    private final Consumer<FetchResponseData> reply;
    private final boolean isFull;
    private final int minBytes;
    private final int maxBytes;
    private final Runnable onChange = this::onChange;

    /** The latest of each partition. Between passes it holds none that has batches. */
    private final Map<Cursor, Reading> readings = new LinkedHashMap<>();

    private Alarm deadline = Alarm.NONE;
    private long heldBytes;
    private long pauseMillis;
    private boolean isReading;
    private boolean hasChanged;
    private boolean isDue;
    private boolean isOver;

    private Fetch(Caller caller, FetchSession session, FetchRequestData request, Consumer<FetchResponseData> reply) {
        this.caller = caller;
        this.session = session;
        this.reply = reply;
        loop = caller.broker().loop();
        memory = caller.broker().fetchMemory();
        isFull = FetchSession.isFull(request);
        minBytes = request.minBytes();
        maxBytes = caller.broker().throttle().portionOf(Math.max(0, Math.min(request.maxBytes(), MAX_REPLY_BYTES)));
    }

    static void handle(Caller caller, FetchRequestData request, Consumer<FetchResponseData> reply) {
        FetchSession session = caller.client().kept(FetchSession.class, () -> new FetchSession(caller));
        KafkaError error = session.update(request, caller.version());
        if (error == KafkaError.NONE) {
            new Fetch(caller, session, request, reply).start(request.maxWaitMs());
        } else {
            reply.accept(new FetchResponseData().setErrorCode(error.code()));
        }
    }

    private void start(int maxWaitMillis) {
        if (caller.directory().view().controllerId().isEmpty()) {
            // No watch fires on a leader that is replaced without hearing of it.
            session.wakeAll();
        }
        session.listen(onChange);
        isDue = maxWaitMillis <= 0 || minBytes <= 0 || session.isEmpty();
        deadline = loop.schedule(Math.max(0, Math.min(maxWaitMillis, LONGEST_WAIT_MILLIS)), () -> {
            isDue = true;
            onChange();
        });
        pass();
    }

    private void onChange() {
        hasChanged = true;
        if (!isReading && !isOver) {
            isReading = true;
            if (pauseMillis == 0 || isDue) {
                loop.execute(this::pass);
            } else {
                loop.schedule(pauseMillis, this::pass);
            }
        }
    }

    private void pass() {
        isReading = true;
        hasChanged = false;
        memory.stopWaiting(onChange);
        readEach(session.ready().iterator(), new ArrayList<>());
    }

    /** Only the first partition with records may exceed the limits, so that no batch is too large to be read. */
    private void readEach(Iterator<Cursor> cursors, List<Reading> fresh) {
        if (session.isClosed() || !cursors.hasNext() || (!isFull && heldBytes > 0 && heldBytes >= maxBytes)) {
            conclude(fresh);
            return;
        }
        Reading reading = new Reading(caller, cursors.next(), session.isolation());
        boolean hasRoom = memory.hasRoom();
        int limitBytes = hasRoom
                ? (int) Math.max(0, Math.min(maxBytes - heldBytes, reading.cursor.wish.partitionMaxBytes()))
                : 0;
        memory.charge(limitBytes);
        reading.start(limitBytes, hasRoom && heldBytes == 0, () -> {
            memory.charge(reading.sizeBytes());
            memory.release(limitBytes);
            heldBytes += reading.sizeBytes();
            fresh.add(reading);
            readings.put(reading.cursor, reading);
            if (reading.target.isHere()) {
                readEach(cursors, fresh);
            } else {
                loop.execute(() -> readEach(cursors, fresh));
            }
        });
    }

    private void conclude(List<Reading> fresh) {
        isReading = false;
        boolean isBehind = fresh.stream().anyMatch(Reading::isBehind);
        boolean isEnough = (heldBytes > 0 && isBehind)
                || (heldBytes >= minBytes && fresh.stream().anyMatch(Reading::hasRecords));
        boolean isLast =
                isEnough || isDue || session.isClosed() || fresh.stream().anyMatch(Reading::isUrgent);
        if (!session.isClosed()) {
            fresh.forEach(reading -> place(reading, isLast));
        }
        pauseMillis = heldBytes > 0 ? PAUSE_MILLIS : 0;
        long readBytes = fresh.stream().mapToLong(Reading::readBytes).sum();
        caller.broker().throttle().charge(Measure.CONSUMER_BYTE_RATE, (isLast ? heldBytes : 0) - readBytes);
        memory.release(heldBytes);
        heldBytes = 0;
        if (isLast) {
            finish();
        } else if (hasChanged || (isBehind && memory.hasRoom())) {
            onChange();
        } else if (isBehind) {
            memory.await(onChange);
        }
    }

    private void place(Reading reading, boolean isLast) {
        Cursor cursor = reading.cursor;
        if (reading.sizeBytes() > 0 && isLast) {
            session.onServed(cursor);
        } else if (!reading.isUrgent() && !reading.isBehind()) {
            session.watch(cursor, reading.target.partition(), reading.nextOffset());
            if (reading.sizeBytes() == 0) {
                session.rest(cursor);
            } else {
                readings.remove(cursor);
            }
        }
    }

    private void finish() {
        isOver = true;
        deadline.cancel();
        memory.stopWaiting(onChange);
        FetchResponseData response = new FetchResponseData()
                .setSessionId(session.id())
                .setThrottleTimeMs(caller.broker().throttle().delayMillis(Measure.CONSUMER_BYTE_RATE));
        Cursor.Key previous = null;
        for (Reading reading : readings.values()) {
            Cursor.Key key = reading.cursor.key;
            if (reading.cursor.tell(reading.data) || isFull || reading.sizeBytes() > 0 || reading.isUrgent()) {
                if (previous == null || !key.hasTopicOf(previous)) {
                    response.responses()
                            .add(new FetchableTopicResponse()
                                    .setTopic(key.topic())
                                    .setTopicId(key.topicId()));
                }
                response.responses()
                        .get(response.responses().size() - 1)
                        .partitions()
                        .add(reading.data);
                addHint(reading, response);
                previous = key;
            }
        }
        session.onAnswered();
        reply.accept(response);
    }

    private void addHint(Reading reading, FetchResponseData response) {
        if (reading.error() == KafkaError.NONE || caller.version() < FIRST_WITH_HINTS) {
            return;
        }
        reading.target.hint(caller.directory(), reading.error()).ifPresent(hint -> {
            Directory.Endpoint leader = hint.leader();
            reading.data.setCurrentLeader(
                    new LeaderIdAndEpoch().setLeaderId(leader.id()).setLeaderEpoch(hint.leaderEpoch()));
            if (response.nodeEndpoints().find(leader.id()) == null) {
                response.nodeEndpoints()
                        .add(new NodeEndpoint()
                                .setNodeId(leader.id())
                                .setHost(leader.host())
                                .setPort(leader.port())
                                .setRack(leader.rack()));
            }
        });
    }
}
