package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Acks;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.loop.Deferred;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The link to one leader, and the lanes that wait their turn on it. It sends only while the link is ready, so a batch
 * is never put in doubt by a connection that did not come about. Runs on the loop.
 */
final class ProduceStream implements Link.Listener<ProduceResponse> {
    private static final int FRAME_BYTES = 1 << 20;
    private static final int ENVELOPE_BYTES = 64;
    private static final long THROTTLE_MEMORY_MILLIS = 2000;
    private static final long LOSS_REPORT_INTERVAL_MILLIS = 10_000;

    private final Address address;
    private final ClusterSession session;
    private final Acks acks;
    private final String transactionalId;
    private final ProducerMetrics metrics;
    private final Backoff redial;
    private final Deferred drain;
    private final Set<Lane> waiting = new LinkedHashSet<>();
    private final Map<Long, Delivery> unanswered = new LinkedHashMap<>();
    private @Nullable Link<ProduceRequest> link;
    private long nextTag = 1;
    private long throttledUntilMillis;

    /** With acks=0, the batches that were reported as sent and that the node has not yet answered. */
    private long unconfirmed;

    private long nextLossReportMillis = Long.MIN_VALUE;

    ProduceStream(Address address, ClusterSession session, ProducerOptions options, ProducerMetrics metrics) {
        this.address = address;
        this.session = session;
        this.acks = options.acks();
        this.transactionalId = options.transactionalId().orElse("");
        this.metrics = metrics;
        this.drain = new Deferred(session.loop(), this::drain);
        this.redial = session.backoff(this::drain);
    }

    void offer(Lane lane) {
        waiting.add(lane);
        drain.request();
    }

    /** Ignores the answer to this attempt. */
    void forget(long tag) {
        unanswered.remove(tag);
    }

    /** Whether to close the link now could drop batches that were reported as sent. */
    boolean hasUnconfirmed() {
        return unconfirmed > 0;
    }

    /** Whether the node has lately made it wait for its quota. */
    boolean isThrottled() {
        return session.loop().nowMillis() < throttledUntilMillis;
    }

    void close() {
        redial.reset();
        waiting.clear();
        dropUnconfirmed(Reason.CLOSED, "the producer was closed");
        if (link != null) {
            link.close();
        }
    }

    @Override
    public void onReady() {
        drain.request();
    }

    @Override
    public void onMessage(ProduceResponse response) {
        redial.reset();
        if (response.getThrottleMillis() > 0) {
            throttledUntilMillis = session.loop().nowMillis() + response.getThrottleMillis() + THROTTLE_MEMORY_MILLIS;
        }
        for (ProduceResult result : response.getResultsList()) {
            Delivery delivery = unanswered.remove(result.getTag());
            if (acks == Acks.NONE) {
                confirm(result);
            } else if (delivery != null && result.hasBaseOffset()) {
                delivery.lane.onAcknowledged(
                        delivery,
                        OptionalLong.of(result.getBaseOffset()),
                        result.hasLeaderEpoch() ? OptionalInt.of(result.getLeaderEpoch()) : OptionalInt.empty());
            } else if (delivery != null) {
                delivery.lane.onRefused(delivery, Refusal.from(result.getFailure()));
            }
        }
    }

    @Override
    public void onClosed(Closure closure) {
        link = null;
        dropUnconfirmed(Reason.UNAVAILABLE, "the connection ended (" + UserText.escape(closure.description()) + ")");
        redial.start();
        ErrorCode code = closure.mayHaveArrived() ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE;
        Refusal refusal =
                Refusal.of(code, "The connection to the leader at %s ended: %s.", address, closure.description());
        for (Long tag : List.copyOf(unanswered.keySet())) {
            Delivery delivery = unanswered.remove(tag);
            if (delivery != null) {
                delivery.lane.onRefused(delivery, refusal);
            }
        }
    }

    private void confirm(ProduceResult result) {
        unconfirmed--;
        if (result.hasFailure()) {
            metrics.lateRefusals().inc();
            Trouble trouble = Diagnosis.of(Refusal.from(result.getFailure()));
            reportLoss(new Trouble(trouble.reason(), "Records sent with acks=0 were refused. " + trouble.message()));
        }
    }

    private void dropUnconfirmed(Reason reason, String event) {
        if (unconfirmed > 0) {
            unconfirmed = 0;
            reportLoss(new Trouble(
                    reason,
                    ("Records sent with acks=0 may be lost: %s before the leader at %s had"
                                    + " confirmed them. Use acks=all to have such records sent again.")
                            .formatted(event, address)));
        }
    }

    private void reportLoss(Trouble loss) {
        long nowMillis = session.loop().nowMillis();
        if (nowMillis >= nextLossReportMillis) {
            nextLossReportMillis = nowMillis + LOSS_REPORT_INTERVAL_MILLIS;
            session.reportLoss(loss);
        }
    }

    private void drain() {
        if (link != null) {
            while (link.isReady() && !waiting.isEmpty()) {
                sendFrame(link);
            }
            return;
        }
        waiting.removeIf(lane -> !lane.isWaitingFor(this));
        if (!waiting.isEmpty() && !redial.isWaiting()) {
            link = session.dialer().dial(address, Route.PRODUCE, this);
        }
    }

    /** Takes a batch from each lane in turn. A batch that would overfill the frame goes in one of its own. */
    private void sendFrame(Link<ProduceRequest> ready) {
        List<ProduceBatch> frame = new ArrayList<>();
        int frameBytes = 0;
        while (!waiting.isEmpty() && frameBytes < FRAME_BYTES) {
            Lane lane = waiting.iterator().next();
            waiting.remove(lane);
            Delivery delivery = lane.take(this, nextTag);
            if (delivery == null) {
                continue;
            }
            waiting.add(lane);
            ProduceBatch batch = enclose(delivery);
            frameBytes += batch.getBatch().size() + ENVELOPE_BYTES;
            if (frameBytes > FRAME_BYTES) {
                send(ready, frame);
            }
            frame.add(batch);
        }
        send(ready, frame);
    }

    private ProduceBatch enclose(Delivery delivery) {
        ProduceBatch batch = ProduceBatch.newBuilder()
                .setTag(nextTag++)
                .setPartition(delivery.lane.ref())
                .setBatch(
                        delivery.batch.encode(requireNonNull(delivery.identity)).toByteString())
                .build();
        metrics.batchBytes().update(batch.getBatch().size());
        if (acks == Acks.NONE) {
            unconfirmed++;
            delivery.lane.onAcknowledged(delivery, OptionalLong.empty(), OptionalInt.empty());
        } else {
            unanswered.put(batch.getTag(), delivery);
        }
        return batch;
    }

    private void send(Link<ProduceRequest> ready, List<ProduceBatch> frame) {
        if (!frame.isEmpty()) {
            // ACKS_NONE would cost the node the same, and leave a closing producer unable to tell when all has arrived.
            ready.send(ProduceRequest.newBuilder()
                    .setAcks(
                            acks == Acks.ALL ? io.keelson.proto.v1.Acks.ACKS_ALL : io.keelson.proto.v1.Acks.ACKS_LEADER)
                    .setTransactionalId(transactionalId)
                    .addAllBatches(frame)
                    .build());
            frame.clear();
        }
    }
}
