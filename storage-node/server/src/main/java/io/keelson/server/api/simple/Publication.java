package io.keelson.server.api.simple;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.broker.Broker;
import io.keelson.broker.MemoryBudget;
import io.keelson.broker.RecordCalls;
import io.keelson.model.KeyPlacement;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.PublishResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Topic;
import io.keelson.security.Measure;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One call of Publish. Once an attempt has gone unanswered, it can end only as written or as unknown. */
final class Publication {
    static final int MAX_RECORDS = 10_000;

    /** What a call costs to keep, beyond its bytes. It also bounds how many are forwarded at once. */
    private static final int OVERHEAD_BYTES = 16 << 10;

    private final Exchange<PublishResponse> exchange;
    private final Broker broker;
    private final Retries retries;
    private final Runnable resume;
    private long heldBytes;
    private boolean isAttempting;
    private boolean isInDoubt;

    private Publication(Exchange<PublishResponse> exchange) {
        this.exchange = exchange;
        this.broker = exchange.broker();
        this.resume = exchange.link()::resume;
        this.retries = new Retries(exchange, this::giveUp);
    }

    /** Leaves the request unread until its tenant has paid for the earlier ones, and the node has memory for it. */
    static Consumer<PublishRequest> admit(Exchange<PublishResponse> exchange) {
        Publication publication = new Publication(exchange);
        exchange.link().pause();
        exchange.atEnd(() -> publication.broker.publishMemory().stopWaiting(publication.resume));
        publication.awaitTurn();
        return publication::start;
    }

    private void awaitTurn() {
        if (exchange.hasEnded() || broker.throttle().holds(Measure.PRODUCER_BYTE_RATE, this::awaitTurn)) {
            return;
        }
        if (broker.publishMemory().hasRoom()) {
            resume.run();
        } else {
            broker.publishMemory().await(resume);
        }
    }

    private void start(PublishRequest request) {
        validate(request);
        MemoryBudget memory = broker.publishMemory();
        if (memory.isOverrun()) {
            throw new RefusedException(RecordCalls.OVERRUN);
        }
        heldBytes = OVERHEAD_BYTES + 2L * request.getSerializedSize();
        memory.charge(heldBytes);
        exchange.atEnd(this::releaseIfOver);

        // Asking the quorum takes a round trip, which a topic that this node knows can do without.
        broker.cluster()
                .topics()
                .named(request.getTopic())
                .filter(topic -> request.getPartition() < topic.partitions().size())
                .ifPresentOrElse(
                        topic -> send(request, topic),
                        () -> exchange.withLatestTopic(request.getTopic(), true, topic -> send(request, topic)));
    }

    private static void validate(PublishRequest request) {
        if (request.getRecordsCount() < 1 || request.getRecordsCount() > MAX_RECORDS) {
            throw Exchange.invalid(
                    "The request has %d records. Give from 1 to %d.", request.getRecordsCount(), MAX_RECORDS);
        }
        if (request.getRecordsList().stream().anyMatch(record -> record.getTimestampMillis() < 0)) {
            throw Exchange.invalid("A record's timestamp is negative. Give milliseconds since 1970, or leave it out.");
        }
        if (request.getProducerId().isEmpty() == request.hasSequence() || request.getSequence() < 0) {
            throw Exchange.invalid(
                    "Give both a producer_id from NewProducer and a sequence, which counts from 0, or neither.");
        }
        if (!request.getProducerId().isEmpty() && !request.hasPartition()) {
            throw Exchange.invalid("Each partition has its own sequence, so a producer_id needs a partition. Locate"
                    + " finds that of a key.");
        }
    }

    private void send(PublishRequest request, Topic topic) {
        PartitionId partition = Exchange.partitionOf(
                topic, request.hasPartition() ? request.getPartition() : choosePartition(request, topic));
        BatchBuilder builder = new BatchBuilder(request.getSerializedSize() + RecordBatch.HEADER_BYTES);
        long nowMillis = broker.loop().wallClockMillis();
        request.getRecordsList().forEach(record -> PlainRecords.add(record, nowMillis, builder));
        if (builder.sizeBytes() > Limits.MAX_BATCH_BYTES) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.BATCH_TOO_LARGE,
                    "The records take %d bytes, and no topic takes more than %d at once. Send fewer.",
                    builder.sizeBytes(),
                    Limits.MAX_BATCH_BYTES));
        }
        broker.throttle().charge(Measure.PRODUCER_BYTE_RATE, builder.sizeBytes());
        attempt(
                partition,
                request.getProducerId().isEmpty()
                        ? builder.build(Compression.NONE)
                        : builder.build(
                                Compression.NONE,
                                ProducerIds.parse(request.getProducerId(), exchange.clusterId()),
                                (short) 0,
                                request.getSequence()));
    }

    private int choosePartition(PublishRequest request, Topic topic) {
        int count = topic.partitions().size();
        int[] ofKeys = request.getRecordsList().stream()
                .filter(NewRecord::hasKey)
                .mapToInt(record -> KeyPlacement.partitionOf(record.getKey().toByteArray(), count))
                .distinct()
                .toArray();
        if (ofKeys.length > 1) {
            throw Exchange.invalid(
                    "The keys belong to %d partitions, and a request writes to one. Send them apart, or"
                            + " group them by Locate.",
                    ofKeys.length);
        }
        int first = broker.random().nextInt(count);
        return ofKeys.length == 1
                ? ofKeys[0]
                : IntStream.range(first, first + count)
                        .map(index -> index % count)
                        .filter(index -> topic.partitions().get(index).hasLeader())
                        .findFirst()
                        .orElse(first);
    }

    private void attempt(PartitionId partition, RecordBatch batch) {
        isAttempting = true;
        broker.routed().append(partition, batch, answer -> {
            isAttempting = false;
            answer.handle(
                    offset -> acknowledge(partition, batch, offset), refusal -> onRefused(partition, batch, refusal));
            releaseIfOver();
        });
    }

    private void acknowledge(PartitionId partition, RecordBatch batch, long offset) {
        exchange.answer(PublishResponse.newBuilder()
                .setPartition(partition.index())
                .setOffset(offset)
                .setNextSequence(
                        batch.hasProducer() ? RecordBatch.sequenceAfter(batch.baseSequence(), batch.recordCount()) : 0)
                .build());
    }

    private void onRefused(PartitionId partition, RecordBatch batch, Refusal refusal) {
        isInDoubt |= refusal.code() == ErrorCode.OUTCOME_UNKNOWN;
        if ((isInDoubt && !batch.hasProducer()) || refusal.code() == ErrorCode.OUT_OF_ORDER_SEQUENCE) {
            giveUp(refusal);
        } else {
            retries.after(exchange.orDeletion(refusal, partition), () -> attempt(partition, batch));
        }
    }

    /** An attempt keeps its batch even when the client has left. */
    private void releaseIfOver() {
        if (exchange.hasEnded() && !isAttempting) {
            broker.publishMemory().release(heldBytes);
            heldBytes = 0;
        }
    }

    private void giveUp(Refusal last) {
        exchange.refuse(
                isInDoubt && last.code() != ErrorCode.DUPLICATE_SEQUENCE
                        ? new Refusal(
                                ErrorCode.OUTCOME_UNKNOWN,
                                last.message()
                                        + " The records may have been written. With a producer_id, it is"
                                        + " safe to send them again.")
                        : last);
    }
}
