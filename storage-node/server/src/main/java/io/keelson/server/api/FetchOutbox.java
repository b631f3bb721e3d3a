package io.keelson.server.api;

import com.google.protobuf.CodedOutputStream;
import io.keelson.broker.MemoryBudget;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.proto.v1.FetchPacing;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.wire.Link;

/**
 * The results of one fetch stream, from when they are read until the socket has taken them. They count against the
 * node's budget all that time, and a reader that leaves them there while others wait for memory is cut off.
 */
final class FetchOutbox {
    static final int FRAME_BYTES = 1 << 20;

    private static final int LONGEST_WAIT_MILLIS = 60_000;
    private static final long LONGEST_STALL_MILLIS = 2000;

    private final Loop loop;
    private final Link<FetchResponse> link;
    private final MemoryBudget memory;
    private final Heartbeat<FetchResponse> out;
    private final Runnable onStalled;
    private final FetchResponse.Builder gathered = FetchResponse.newBuilder();
    private FetchPacing pacing = FetchPacing.getDefaultInstance();
    private Alarm deadline = Alarm.NONE;
    private boolean urgent;
    private long gatheredBytes;
    private long firstGatheredMillis;
    private long unsentBytes;
    private long sentAtMillis;

    FetchOutbox(Loop loop, Link<FetchResponse> link, MemoryBudget memory, Runnable onStalled) {
        this.loop = loop;
        this.link = link;
        this.memory = memory;
        this.onStalled = onStalled;
        this.out = new Heartbeat<>(loop, link, FetchResponse.getDefaultInstance(), this::yieldMemory);
    }

    void setPacing(FetchPacing next) {
        pacing = next;
        if (gatheredBytes > 0) {
            setDeadline();
        }
    }

    /** An urgent result does not wait for {@code min_bytes}. */
    void add(FetchResult result, boolean isUrgent) {
        if (gatheredBytes == 0) {
            firstGatheredMillis = loop.nowMillis();
            if (pacing.getMinBytes() > result.getBatches().size()) {
                setDeadline();
            }
        }
        // With its framing, because a result whose fields are all zero has no bytes of its own.
        int sizeBytes = CodedOutputStream.computeMessageSize(FetchResponse.RESULTS_FIELD_NUMBER, result);
        gathered.addResults(result);
        gatheredBytes += sizeBytes;
        memory.charge(sizeBytes);
        urgent |= isUrgent;
        if (gatheredBytes >= FRAME_BYTES) {
            send();
        }
    }

    /** Nothing more can be read for now. */
    void sendIfDue() {
        if (urgent || gatheredBytes >= pacing.getMinBytes()) {
            send();
        }
    }

    void onDrained() {
        if (link.isReady()) {
            memory.release(unsentBytes);
            unsentBytes = 0;
        }
    }

    void close() {
        out.stop();
        deadline.cancel();
        memory.release(gatheredBytes + unsentBytes);
    }

    private void setDeadline() {
        long dueMillis = firstGatheredMillis + Math.min(pacing.getMaxWaitMillis(), LONGEST_WAIT_MILLIS);
        deadline.cancel();
        deadline = loop.schedule(Math.max(0, dueMillis - loop.nowMillis()), this::send);
    }

    private void send() {
        if (gatheredBytes == 0) {
            return;
        }
        deadline.cancel();
        out.send(gathered.build());
        gathered.clear();
        urgent = false;
        unsentBytes += gatheredBytes;
        gatheredBytes = 0;
        sentAtMillis = loop.nowMillis();
        onDrained();
    }

    private void yieldMemory() {
        if (!memory.isContended()) {
            return;
        }
        if (unsentBytes > 0 && loop.nowMillis() - sentAtMillis > LONGEST_STALL_MILLIS) {
            onStalled.run();
        } else {
            send();
        }
    }
}
