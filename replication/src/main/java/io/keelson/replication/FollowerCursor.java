package io.keelson.replication;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.proto.peer.v1.Append;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.peer.v1.CleanupReport;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderMessage;
import io.keelson.proto.peer.v1.Probe;
import io.keelson.proto.peer.v1.Round;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.Positions;
import io.keelson.replication.log.ReplicaLog;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The leader's side of one follower of one partition: finds where their logs agree, then sends from there on. Catching
 * up and keeping up differ only in whether the next batches come from the disk or from memory.
 *
 * <p>Invariant, once matched: the follower's log is a prefix of the leader's, and {@code syncedEndOffset <=
 * sentEndOffset}. A follower's word counts for nothing before that.
 */
final class FollowerCursor {
    /** Below every offset, so that a follower that has said nothing holds back the high watermark. */
    static final long NOTHING_SYNCED = -1;

    private final ReplicaLog log;
    private final OutboundStream stream;
    private final ReplicationSettings settings;
    private final Supplier<Round> newRound;
    private final Supplier<CleanupOrders> orders;
    private final BooleanSupplier isThrottled;
    private final Runnable onChange;

    private @Nullable Round round;
    private Probe.@Nullable Builder unsentProbe;
    private boolean matched;
    private boolean isOutOfSpace;
    private long syncedEndOffset = NOTHING_SYNCED;
    private long sentEndOffset;
    private long sentHighWatermark;
    private CleanupOrders sentOrders = CleanupOrders.getDefaultInstance();
    private Optional<CleanupReport> cleanup = Optional.empty();
    private EpochEnd baseline = Positions.ORIGIN;
    private SendWindow window;
    private boolean needsDisk;
    private boolean isReading;
    private long readsStarted;
    private LogSlice readFromDisk = LogSlice.EMPTY;

    FollowerCursor(
            ReplicaLog log,
            OutboundStream stream,
            ReplicationSettings settings,
            Supplier<Round> newRound,
            Supplier<CleanupOrders> orders,
            BooleanSupplier isThrottled,
            Runnable onChange) {
        this.isThrottled = isThrottled;
        this.orders = orders;
        this.log = log;
        this.stream = stream;
        this.settings = settings;
        this.newRound = newRound;
        this.onChange = onChange;
        this.window = new SendWindow(settings.windowBytes());
    }

    OutboundStream stream() {
        return stream;
    }

    boolean isMatched() {
        return matched;
    }

    /** Whether the follower left its last round for lack of disk space, and has not come back. */
    boolean isOutOfSpace() {
        return isOutOfSpace;
    }

    long syncedEndOffset() {
        return syncedEndOffset;
    }

    Optional<CleanupReport> cleanup() {
        return cleanup;
    }

    /** Whether the follower is waiting for the leader's disk, which is no fault of its own. */
    boolean isReading() {
        return isReading;
    }

    long readsStarted() {
        return readsStarted;
    }

    void startRound() {
        endRound();
        round = newRound.get();
        probe(Probe.newBuilder());
        onChange.run();
    }

    /** Forgets all that is in flight. What the follower had synced stays true. */
    void endRound() {
        stream.withdraw(this);
        round = null;
        unsentProbe = null;
        matched = false;
        sentOrders = CleanupOrders.getDefaultInstance();
        cleanup = Optional.empty();
        window = new SendWindow(settings.windowBytes());
        needsDisk = false;
        isReading = false;
        readFromDisk = LogSlice.EMPTY;
    }

    void onAppended() {
        if (canSendMore()) {
            stream.offer(this);
        }
    }

    void onCommitted() {
        if (matched) {
            stream.offerLazily(this);
        }
    }

    void onOrders() {
        if (matched) {
            stream.offer(this);
        } else if (isOutOfSpace && round != null) {
            startRound();
        }
    }

    void onMessage(FollowerMessage message) {
        if (!message.getRound().equals(round)) {
            return; // A reply to an earlier round or leadership says nothing about this one.
        }
        switch (message.getKindCase()) {
            case POSITION -> onPosition(message);
            case CLEANUP -> {
                cleanup = Optional.of(message.getCleanup());
                onChange.run();
            }
            case SYNCED_END_OFFSET -> onSynced(message.getSyncedEndOffset());
            case OUT_OF_SPACE -> {
                isOutOfSpace = true;
                startRound();
            }
            case ABANDONED, KIND_NOT_SET -> startRound();
        }
    }

    /** Called when the link has room. */
    @Nullable
    LeaderMessage nextMessage() {
        LeaderMessage.Builder message = LeaderMessage.newBuilder().setRound(requireNonNull(round));
        if (unsentProbe != null) {
            message.setProbe(unsentProbe.setOrders(orders.get()));
            unsentProbe = null;
            return message.build();
        }
        if (isOvertaken()) {
            startRound();
            return null;
        }
        LogSlice slice = nextSlice();
        if (slice.isEmpty() && sentHighWatermark == log.highWatermark() && sentOrders.equals(orders.get())) {
            return null;
        }
        message.setAppend(send(slice));
        onAppended();
        return message.build();
    }

    /** Called when it is this cursor's turn at the disk. */
    void readFromDisk() {
        if (isOvertaken()) {
            startRound();
            return;
        }
        if (isHeldBack()) {
            needsDisk = false;
            stream.releaseRead(this);
            return;
        }
        Round readingFor = requireNonNull(round);
        isReading = true;
        readsStarted++;
        log.read(sentEndOffset, log.endOffset(), maxAppendBytes(), slice -> {
            if (readingFor.equals(round)) {
                check(!slice.isEmpty(), "a leader's log is never truncated", readingFor);
                isReading = false;
                readFromDisk = slice;
                stream.offer(this);
            }
        });
        onChange.run();
    }

    private void onPosition(FollowerMessage report) {
        isOutOfSpace = false;
        if (matched) {
            startRound();
            return;
        }
        Optional<Probe.Builder> next = Reconciliation.next(log, report);
        if (next.isPresent()) {
            probe(next.get());
            return;
        }
        baseline = report.getBaseline();
        matched = true;
        syncedEndOffset = NOTHING_SYNCED;
        sentEndOffset = report.getPosition().getEndOffset();
        // Forces a first append, even an empty one, which is the follower's cue to acknowledge.
        sentHighWatermark = -1;
        stream.offer(this);
    }

    private void onSynced(long endOffset) {
        if (!matched || endOffset > sentEndOffset) {
            startRound();
            return;
        }
        syncedEndOffset = endOffset;
        window.releaseThrough(endOffset);
        onAppended();
        onChange.run();
    }

    private void probe(Probe.Builder probe) {
        unsentProbe = probe;
        stream.offer(this);
    }

    /** Whether the leader's own clean-up has reached the batches that come next. */
    private boolean isOvertaken() {
        return sentEndOffset < log.firstOffset()
                || (sentEndOffset < log.baseline().getPosition().getEndOffset()
                        && Reconciliation.lacksBaseline(log, log.epochs().positionAt(sentEndOffset), baseline));
    }

    private boolean canSendMore() {
        return matched && !needsDisk && sentEndOffset < log.endOffset() && window.hasRoom();
    }

    private boolean isHeldBack() {
        return isThrottled.getAsBoolean() && !stream.passesThrottle(this);
    }

    private int maxAppendBytes() {
        return isThrottled.getAsBoolean()
                ? (int) Math.min(settings.maxAppendBytes(), stream.throttle().sendBytes())
                : settings.maxAppendBytes();
    }

    private LogSlice nextSlice() {
        if (!readFromDisk.isEmpty()) {
            LogSlice slice = readFromDisk;
            readFromDisk = LogSlice.EMPTY;
            needsDisk = false;
            stream.releaseRead(this);
            return slice;
        }
        if (!canSendMore() || isHeldBack()) {
            return LogSlice.EMPTY;
        }
        Optional<LogSlice> recent = log.readRecent(sentEndOffset, log.endOffset(), maxAppendBytes());
        if (recent.isEmpty()) {
            needsDisk = true;
            stream.awaitDisk(this);
        }
        return recent.orElse(LogSlice.EMPTY);
    }

    private Append send(LogSlice slice) {
        sentHighWatermark = log.highWatermark();
        Append.Builder append = Append.newBuilder()
                .setExpectedEndOffset(sentEndOffset)
                .setHighWatermark(sentHighWatermark)
                .setAppendTimeMillis(slice.appendTimeMillis());
        if (!sentOrders.equals(orders.get())) {
            sentOrders = orders.get();
            append.setOrders(sentOrders);
        }
        if (!slice.isEmpty()) {
            slice.batches()
                    .forEach(
                            batch -> append.addBatches(batch.from(sentEndOffset).toByteString()));
            sentEndOffset = slice.endOffset();
            window.add(sentEndOffset, slice.sizeBytes());
            if (isThrottled.getAsBoolean()) {
                stream.throttle().charge(slice.sizeBytes());
            }
        }
        return append.build();
    }
}
