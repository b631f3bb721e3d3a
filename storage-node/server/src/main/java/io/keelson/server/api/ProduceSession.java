package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.MemoryBudget;
import io.keelson.broker.RecordCalls;
import io.keelson.broker.Written;
import io.keelson.broker.access.Throttle;
import io.keelson.loop.Deferred;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.security.Measure;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.nio.ByteBuffer;

/**
 * One producer's stream. It reads on while the node has memory for more and the producer takes its results, and sends
 * the results that have gathered in a turn of the loop as one message.
 */
final class ProduceSession implements Link.Listener<ProduceRequest> {
    private static final int MAX_BATCHES_PER_REQUEST = 20_000;

    private final RecordCalls records;
    private final MemoryBudget memory;
    private final Throttle throttle;
    private final Link<ProduceResponse> link;
    private final Heartbeat<ProduceResponse> out;
    private final Deferred flush;
    private final Runnable onRoom = this::regulate;
    private final ProduceResponse.Builder results = ProduceResponse.newBuilder();
    private long heldBytes;
    private boolean closed;

    ProduceSession(Broker broker, Link<ProduceResponse> link) {
        this.records = broker.records();
        this.memory = broker.produceMemory();
        this.throttle = broker.throttle();
        this.link = link;
        this.out = new Heartbeat<>(broker.loop(), link, ProduceResponse.getDefaultInstance(), () -> {});
        this.flush = new Deferred(broker.loop(), this::flush);
        regulate();
    }

    @Override
    public void onMessage(ProduceRequest request) {
        if (request.getAcks() == Acks.UNRECOGNIZED || request.getBatchesCount() > MAX_BATCHES_PER_REQUEST) {
            link.abort("A request needs a known value of acks, and may hold at most " + MAX_BATCHES_PER_REQUEST
                    + " batches.");
            end();
            return;
        }
        throttle.charge(Measure.REQUEST_RATE, 1);
        for (ProduceBatch batch : request.getBatchesList()) {
            produce(batch, request.getAcks(), request.getTransactionalId());
        }
        regulate();
    }

    @Override
    public void onReady() {
        regulate();
    }

    @Override
    public void onClosed(Closure closure) {
        end();
    }

    private void produce(ProduceBatch batch, Acks acks, String transactionalId) {
        long tag = batch.getTag();
        int sizeBytes = batch.getBatch().size() + RecordCalls.BATCH_OVERHEAD_BYTES;
        heldBytes += sizeBytes;
        // A copy, because the leader stamps the batch and a message's bytes must not change.
        ByteBuffer bytes = ByteBuffer.wrap(batch.getBatch().toByteArray());
        records.produce(
                PartitionId.from(batch.getPartition()), bytes, acks, new Authorship(transactionalId, false), answer -> {
                    heldBytes -= sizeBytes;
                    ProduceResult.Builder result = ProduceResult.newBuilder().setTag(tag);
                    answer.handle(
                            written -> describe(written, result), refusal -> result.setFailure(refusal.toProto()));
                    if (acks != Acks.ACKS_NONE || result.hasFailure()) {
                        results.addResults(result);
                    }
                    flush.request();
                });
    }

    private static void describe(Written written, ProduceResult.Builder result) {
        result.setBaseOffset(written.baseOffset());
        if (written.leaderEpoch() >= 0) {
            result.setLeaderEpoch(written.leaderEpoch());
        }
    }

    private void flush() {
        if (results.getResultsCount() > 0) {
            results.setThrottleMillis(Math.max(
                    throttle.delayMillis(Measure.PRODUCER_BYTE_RATE), throttle.delayMillis(Measure.REQUEST_RATE)));
            out.send(results.build());
            results.clear();
        }
        regulate();
    }

    /** One producer gets half of the budget at most, so that its stuck partition does not stop all the others. */
    private void regulate() {
        if (closed) {
            return;
        }
        if (!link.isReady()
                || heldBytes >= memory.limitBytes() / 2
                || throttle.holds(Measure.PRODUCER_BYTE_RATE, onRoom)
                || throttle.holds(Measure.REQUEST_RATE, onRoom)) {
            link.pause();
        } else if (memory.hasRoom()) {
            link.resume();
        } else {
            link.pause();
            memory.await(onRoom);
        }
    }

    private void end() {
        closed = true;
        out.stop();
        memory.stopWaiting(onRoom);
    }
}
