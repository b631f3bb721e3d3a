package io.keelson.client.produce;

import io.keelson.client.NotWrittenException;
import io.keelson.client.Receipt;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.WriteException;
import io.keelson.client.session.ClusterSession;
import io.keelson.model.Address;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.Executor;

/** What all of a producer's lanes share: its streams, its id, and the count of batches under way. Runs on the loop. */
final class Dispatch {
    /** How long a batch that is simply on its way is not yet counted as held up. */
    private static final long USUAL_DELIVERY_MILLIS = 100;

    private final ClusterSession session;
    private final ProducerOptions options;
    private final ProducerMetrics metrics;
    private final Executor callbacks;
    private final ProducerIds producerIds;
    private final Map<Address, ProduceStream> streams = new LinkedHashMap<>();
    private final Set<Lane> busy = new LinkedHashSet<>();
    private final List<Flush> flushes = new ArrayList<>();
    private long nextSerial;
    private long unfinished;

    private static final class Flush {
        private final long endSerial;
        private final Runnable done;
        private long left;

        Flush(long endSerial, long left, Runnable done) {
            this.endSerial = endSerial;
            this.left = left;
            this.done = done;
        }
    }

    Dispatch(ClusterSession session, ProducerOptions options, ProducerMetrics metrics, Executor callbacks) {
        this.session = session;
        this.options = options;
        this.metrics = metrics;
        this.callbacks = callbacks;
        this.producerIds = new ProducerIds(session, () -> busyLanes().forEach(Lane::advance));
    }

    ProducerIds producerIds() {
        return producerIds;
    }

    ProducerMetrics metrics() {
        return metrics;
    }

    ProduceStream streamTo(Address leader) {
        return streams.computeIfAbsent(leader, address -> new ProduceStream(address, session, options, metrics));
    }

    List<Lane> busyLanes() {
        return List.copyOf(busy);
    }

    Delivery begin(Batch batch, Lane lane) {
        Delivery delivery =
                new Delivery(batch, lane, nextSerial++, session.loop().nowMillis());
        unfinished++;
        busy.add(lane);
        lane.add(delivery);
        return delivery;
    }

    void onEnded(Delivery delivery) {
        delivery.linger.cancel();
        unfinished--;
        if (delivery.lane.isIdle()) {
            busy.remove(delivery.lane);
        }
        report(delivery);
        for (Iterator<Flush> each = flushes.iterator(); each.hasNext(); ) {
            Flush flush = each.next();
            if (delivery.serial < flush.endSerial && --flush.left == 0) {
                each.remove();
                flush.done.run();
            }
        }
    }

    /** Runs the task once every batch that has begun has ended, and its callbacks are with the executor. */
    void afterCurrentBatches(Runnable done) {
        if (unfinished == 0) {
            done.run();
        } else {
            flushes.add(new Flush(nextSerial, unfinished, done));
        }
    }

    /** Gives up on overdue batches, and has the longest hold-up explained. */
    void review() {
        busyLanes().forEach(Lane::expire);
        busy.stream()
                .min(Comparator.comparingLong(Lane::heldUpSinceMillis))
                .filter(lane -> session.loop().nowMillis() - lane.heldUpSinceMillis() >= USUAL_DELIVERY_MILLIS)
                .ifPresent(lane -> session.heldUpSince(lane.heldUpSinceMillis(), lane::trouble));
    }

    /** Why the batch that has waited longest is still waiting. */
    Optional<Trouble> trouble() {
        return busy.stream()
                .min(Comparator.comparingLong(Lane::heldUpSinceMillis))
                .map(Lane::trouble);
    }

    boolean hasOnlyOpenBatches() {
        return busy.stream().noneMatch(Lane::hasSealedBatch);
    }

    boolean hasUnconfirmed() {
        return streams.values().stream().anyMatch(ProduceStream::hasUnconfirmed);
    }

    void close() {
        producerIds.close();
        streams.values().forEach(ProduceStream::close);
    }

    private void report(Delivery delivery) {
        Batch batch = delivery.batch;
        WriteException failure = delivery.failure;
        if (failure != null) {
            (failure instanceof NotWrittenException ? metrics.notWritten() : metrics.unknown())
                    .inc(batch.recordCount());
            callbacks.execute(() -> batch.report(index -> null, failure));
            return;
        }
        metrics.acknowledged().mark(batch.recordCount());
        metrics.deliveryMillis().update(session.loop().nowMillis() - delivery.openedMillis);
        TopicPartition partition = delivery.lane.partition();
        String topicId = delivery.lane.topicId();
        OptionalLong base = delivery.baseOffset;
        OptionalInt epoch = delivery.leaderEpoch;
        callbacks.execute(() -> batch.report(
                index -> new Receipt(
                        partition,
                        topicId,
                        base.isPresent() ? OptionalLong.of(base.getAsLong() + index) : base,
                        epoch,
                        options.acks()),
                null));
    }
}
