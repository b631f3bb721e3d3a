package io.keelson.client.produce;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import io.keelson.batch.BatchValidator;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the batches of one partition, and reports them in order. Runs on the loop.
 *
 * <ul>
 *   <li>Batches are sent in order. After a failure nothing is sent until all attempts are answered, and then only the
 *       first batch, until it is acknowledged.
 *   <li>A batch that is in doubt keeps its identity for good, and can end only as acknowledged or unknown.
 *   <li>A numbered batch that fails leaves a gap. Those behind it get new identities once none of them is in doubt,
 *       unless the {@link Numbering} has none to give.
 * </ul>
 */
final class Lane {
    /**
     * A partition that has forgotten a producer accepts any sequence from it, and so could take a second batch after
     * refusing the first. After this long without an acknowledgement, the first goes alone.
     */
    private static final long PROOF_MILLIS = 30_000;

    private final TopicPartition partition;
    private final String topicId;
    private final PartitionRef ref;
    private final ClusterSession session;
    private final ProducerOptions options;
    private final Dispatch dispatch;
    private final Numbering numbering;
    private final Backoff backoff;

    /** The batches that have been numbered or sent, oldest first: never more than may be in flight. */
    private final Deque<Delivery> window = new ArrayDeque<>();

    private final Deque<Delivery> queued = new ArrayDeque<>();
    private @Nullable ProduceStream stream;
    private int inFlight;
    private long pipelineUntilMillis;
    private long progressMillis;
    private boolean hasGap;
    private @Nullable Refusal lastRefusal;

    Lane(
            TopicPartition partition,
            TopicId topicId,
            ClusterSession session,
            ProducerOptions options,
            Dispatch dispatch,
            Numbering numbering) {
        this.partition = partition;
        this.topicId = topicId.toString();
        this.ref = new PartitionId(topicId, partition.partition()).toProto();
        this.session = session;
        this.options = options;
        this.dispatch = dispatch;
        this.numbering = numbering;
        this.backoff = session.backoff(this::advance);
    }

    TopicPartition partition() {
        return partition;
    }

    String topicId() {
        return topicId;
    }

    PartitionRef ref() {
        return ref;
    }

    boolean isIdle() {
        return window.isEmpty() && queued.isEmpty();
    }

    boolean hasSealedBatch() {
        Delivery oldest = oldest();
        return oldest != null && oldest.batch.isSealed();
    }

    boolean isWaitingFor(ProduceStream candidate) {
        return candidate == stream && !isIdle();
    }

    void add(Delivery delivery) {
        queued.add(delivery);
    }

    /** Reports what has ended, and joins the leader's queue if there may be something to send. */
    void advance() {
        reportEnded();
        if (isIdle() || backoff.isWaiting()) {
            return;
        }
        ProduceStream leader =
                session.view().leaderOf(partition).map(dispatch::streamTo).orElse(null);
        if (leader != stream && leader != null && options.isIdempotent()) {
            // The old leader may be silent. Without idempotence it has to be waited for, or a record might repeat.
            abandonAttempts();
        }
        if (leader != stream && inFlight == 0) {
            stream = leader;
            pipelineUntilMillis = 0;
            lastRefusal = null;
        }
        if (leader != null && leader == stream) {
            leader.offer(this);
        }
    }

    void onMetadata() {
        backoff.reset();
        advance();
    }

    /** The next batch to go on that stream under the tag, or null if there is none now. */
    @Nullable
    Delivery take(ProduceStream taker, long tag) {
        boolean isPipelining = !hasGap && now() < pipelineUntilMillis;
        if (taker != stream || backoff.isWaiting() || (inFlight > 0 && !isPipelining)) {
            return null;
        }
        if (hasGap && window.stream().noneMatch(sent -> sent.isInDoubt && !sent.hasEnded)) {
            renumber();
        }
        Delivery next = nextToSend();
        if (next == null || isRefusedForGood(next) || !identify(next)) {
            return null;
        }
        if (next.attempts++ > 0) {
            dispatch.metrics().retries().inc();
        }
        next.tag = tag;
        next.sentMillis = now();
        next.wasSentFirst = next == window.peek();
        inFlight++;
        return next;
    }

    void onAcknowledged(Delivery delivery, OptionalLong baseOffset, OptionalInt leaderEpoch) {
        settleAttempt(delivery);
        delivery.baseOffset = baseOffset;
        delivery.leaderEpoch = leaderEpoch;
        delivery.hasEnded = true;
        progressMillis = now();
        if ((delivery.wasSentFirst && inFlight == 0) || now() < pipelineUntilMillis) {
            pipelineUntilMillis = now() + PROOF_MILLIS;
            lastRefusal = null;
            backoff.reset();
        }
        advance();
    }

    void onRefused(Delivery delivery, Refusal refusal) {
        if (refusal.code() == ErrorCode.DUPLICATE_SEQUENCE && delivery.isInDoubt) {
            onAcknowledged(delivery, OptionalLong.empty(), OptionalInt.empty());
            return;
        }
        settleAttempt(delivery);
        pipelineUntilMillis = 0;
        delivery.isInDoubt |= refusal.code() == ErrorCode.OUTCOME_UNKNOWN;
        if (refusal.code() == ErrorCode.OUT_OF_ORDER_SEQUENCE) {
            onOutOfOrder(delivery);
        } else if (!refusal.isRetriable()) {
            fail(delivery, Diagnosis.of(partition, refusal));
        } else {
            lastRefusal = refusal;
            if (delivery.attempts > options.retries()) {
                fail(delivery, trouble());
            }
            backoff.start();
        }
        advance();
    }

    /** Gives up on what is overdue. */
    void expire() {
        long nowMillis = now();
        Delivery oldest = oldest();
        if (oldest != null
                && oldest.isInFlight()
                && nowMillis - oldest.sentMillis >= session.options().requestTimeoutMillis()) {
            abandonAttempts();
            advance();
        }
        Refusal obstacle = numbering.obstacle();
        if (obstacle != null && obstacle.isDenial() && oldest() != null && inFlight == 0) {
            failAll(Diagnosis.of(partition, obstacle));
            advance();
        }
        Trouble trouble = null;
        for (oldest = oldest(); oldest != null && isOverdue(oldest, nowMillis); oldest = oldest()) {
            trouble = trouble != null ? trouble : trouble();
            fail(
                    oldest,
                    new Trouble(
                            trouble.reason(),
                            "Gave up after %s ms (delivery.timeout.ms). %s"
                                    .formatted(options.deliveryTimeoutMillis(), trouble.message())));
            reportEnded();
        }
        if (trouble != null) {
            advance();
        }
    }

    /** Since when a batch has been waiting to no avail. */
    long heldUpSinceMillis() {
        Delivery oldest = oldest();
        return oldest == null ? Long.MAX_VALUE : Math.max(progressMillis, oldest.openedMillis + options.lingerMillis());
    }

    Trouble trouble() {
        if (lastRefusal == null && stream != null && stream.isThrottled()) {
            return new Trouble(
                    Reason.TIMED_OUT,
                    ("The leader of %s holds this client to its quota. Send more slowly, lower"
                                    + " buffer.memory, or raise delivery.timeout.ms.")
                            .formatted(partition));
        }
        return session.diagnosis().ofWrite(partition, lastRefusal != null ? lastRefusal : numbering.obstacle());
    }

    /** Fails every batch. One that another thread is still sealing is reported when that thread has finished. */
    void failAll(Trouble why) {
        backoff.reset();
        Stream.concat(window.stream(), queued.stream())
                .filter(delivery -> !delivery.hasEnded)
                .forEach(delivery -> fail(delivery, why));
        reportEnded();
    }

    private @Nullable Delivery nextToSend() {
        for (Delivery sent : window) {
            if (!sent.hasEnded && !sent.isInFlight()) {
                return sent;
            }
        }
        while (window.size() < options.maxInFlight()
                && !queued.isEmpty()
                && queued.element().batch.isSealed()) {
            Delivery next = queued.remove();
            window.add(next);
            next.batch.defect().or(() -> excessOf(next.batch)).ifPresent(why -> fail(next, why));
            if (!next.hasEnded) {
                return next;
            }
            reportEnded();
        }
        return null;
    }

    private Optional<Trouble> excessOf(Batch batch) {
        return session.view()
                .topic(partition.topic())
                .filter(topic -> batch.sizeBytes() > topic.maxMessageBytes())
                .map(topic ->
                        Diagnosis.of(partition, BatchValidator.tooLarge(batch.sizeBytes(), topic.maxMessageBytes())));
    }

    private boolean identify(Delivery delivery) {
        if (delivery.identity == null) {
            delivery.identity = options.isIdempotent() ? numbering.next(delivery.batch.recordCount()) : Identity.NONE;
        }
        return delivery.identity != null;
    }

    private void onOutOfOrder(Delivery delivery) {
        // The fault is that of an earlier batch, so the attempt does not count.
        delivery.attempts--;
        if (!delivery.wasSentFirst) {
            return;
        }
        // What the leader is waiting for has ended here, and will never be sent again. An attempt at it that is still
        // on its way could yet let in a batch that is in doubt, so those can be neither settled nor renumbered.
        if (!hasGap) {
            session.reportLoss(new Trouble(
                    Reason.LOG_DIVERGED,
                    partition + " has lost acknowledged records, as after an unclean election. "
                            + (options.transactionalId().isPresent()
                                    ? "The transaction fails."
                                    : "Later records are still written.")));
        }
        hasGap = true;
        Trouble why = new Trouble(
                Reason.LOG_DIVERGED,
                partition + " lacks an earlier batch of this producer, so an unanswered attempt cannot be settled.");
        numbering.onFailure(why);
        window.stream().filter(sent -> sent.isInDoubt && !sent.hasEnded).forEach(sent -> fail(sent, why));
        backoff.start();
    }

    private void renumber() {
        hasGap = false;
        pipelineUntilMillis = 0;
        numbering.restart();
        window.forEach(sent -> sent.identity = null);
    }

    private void abandonAttempts() {
        for (Delivery sent : window) {
            if (sent.isInFlight()) {
                abandon(sent);
                if (sent.attempts > options.retries()) {
                    fail(sent, trouble());
                }
            }
        }
        reportEnded();
    }

    private void abandon(Delivery delivery) {
        requireNonNull(stream).forget(delivery.tag);
        settleAttempt(delivery);
        delivery.isInDoubt = true;
        pipelineUntilMillis = 0;
    }

    private void settleAttempt(Delivery delivery) {
        check(delivery.isInFlight(), "an attempt is answered once", partition);
        delivery.tag = 0;
        inFlight--;
    }

    private void fail(Delivery delivery, Trouble why) {
        if (delivery.isInFlight()) {
            abandon(delivery);
        }
        hasGap |= options.isIdempotent() && delivery.identity != null;
        numbering.onFailure(why);
        delivery.hasEnded = true;
        delivery.failure = delivery.isInDoubt
                ? new OutcomeUnknownException(why.reason(), why.message() + " The record may have been written.")
                : new NotWrittenException(why.reason(), why.message());
    }

    private void reportEnded() {
        for (Delivery oldest = oldest();
                oldest != null && oldest.hasEnded && oldest.batch.isSealed();
                oldest = oldest()) {
            (window.isEmpty() ? queued : window).remove();
            dispatch.onEnded(oldest);
        }
    }

    /** A first attempt is always made, or a steady backlog, whose oldest batch is always late, would never move. */
    private boolean isRefusedForGood(Delivery delivery) {
        return delivery.attempts > 0
                && !delivery.isInDoubt
                && Backoff.isTooLate(now() - delivery.openedMillis, options.deliveryTimeoutMillis());
    }

    private boolean isOverdue(Delivery delivery, long nowMillis) {
        return !delivery.hasEnded
                && delivery.batch.isSealed()
                && nowMillis - delivery.openedMillis >= options.deliveryTimeoutMillis();
    }

    private @Nullable Delivery oldest() {
        return window.isEmpty() ? queued.peek() : window.peek();
    }

    private long now() {
        return session.loop().nowMillis();
    }
}
