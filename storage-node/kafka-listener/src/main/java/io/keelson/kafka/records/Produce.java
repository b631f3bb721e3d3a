package io.keelson.kafka.records;

import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.kafka.protocol.Unsent;
import io.keelson.loop.Alarm;
import io.keelson.model.Authorship;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.Acks;
import io.keelson.security.Measure;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.LeaderIdAndEpoch;
import org.apache.kafka.common.message.ProduceResponseData.NodeEndpoint;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** One Produce request. Its batches go to their leaders at once and in order, and the reply waits for all of them. */
final class Produce {
    private static final int FIRST_WITH_STORAGE_ERROR = 4;
    private static final int FIRST_WITH_ZSTD = 7;
    private static final int FIRST_WITH_HINTS = 10;
    private static final int FIRST_WITH_ABORTABLE = 11;
    private static final int FIRST_ENLISTED_BY_LEADER = 12;

    private static final class Unanswered extends ProduceResponseData implements Unsent {}

    private final Caller caller;
    private final Acks acks;
    private final Authorship author;
    private final Consumer<ProduceResponseData> reply;
    private final ProduceResponseData response;
    private Alarm timeout = Alarm.NONE;
    private int unfinished;
    private boolean isOver;

    private Produce(Caller caller, ProduceRequestData request, Consumer<ProduceResponseData> reply) {
        this.caller = caller;
        this.reply = reply;
        acks = switch (request.acks()) {
            case -1 -> Acks.ACKS_ALL;
            case 0 -> Acks.ACKS_NONE;
            case 1 -> Acks.ACKS_LEADER;
            default -> Acks.UNRECOGNIZED;
        };
        author = new Authorship(
                Objects.requireNonNullElse(request.transactionalId(), ""), caller.version() < FIRST_ENLISTED_BY_LEADER);
        response = acks == Acks.ACKS_NONE ? new Unanswered() : new ProduceResponseData();
    }

    static void handle(Caller caller, ProduceRequestData request, Consumer<ProduceResponseData> reply) {
        new Produce(caller, request, reply).start(request);
    }

    private void start(ProduceRequestData request) {
        Directory directory = caller.directory();
        for (TopicProduceData topic : request.topicData()) {
            TopicProduceResponse results = new TopicProduceResponse().setName(topic.name());
            response.responses().add(results);
            for (PartitionProduceData data : topic.partitionData()) {
                // What it says until its outcome is known, and so if that takes too long.
                PartitionProduceResponse result = new PartitionProduceResponse()
                        .setIndex(data.index())
                        .setBaseOffset(-1)
                        .setErrorCode(KafkaError.REQUEST_TIMED_OUT.code());
                results.partitionResponses().add(result);
                ByteBuffer bytes =
                        data.records() instanceof MemoryRecords records ? records.buffer() : ByteBuffer.allocate(0);
                write(Target.named(directory, topic.name(), data.index(), Target.ANY_EPOCH), bytes, result);
            }
        }
        if (unfinished == 0) {
            finish();
        } else if (acks == Acks.ACKS_ALL) {
            timeout = caller.broker().loop().schedule(Math.max(0, request.timeoutMs()), this::finish);
        }
    }

    private void write(Target target, ByteBuffer bytes, PartitionProduceResponse result) {
        if (acks == Acks.UNRECOGNIZED) {
            fail(target, KafkaError.INVALID_REQUIRED_ACKS, result);
        } else if (!target.isHere()) {
            fail(target, target.objection(), result);
        } else if (!bytes.hasRemaining() || RecordBatch.startsWithOlderFormat(bytes)) {
            // The broker would call these corrupt, which a client retries.
            fail(
                    target,
                    KafkaError.INVALID_RECORD,
                    result.setErrorMessage("Send one record batch of format version 2."));
        } else if (caller.version() < FIRST_WITH_ZSTD && RecordBatch.startsWithCodec(bytes, Compression.ZSTD)) {
            fail(target, KafkaError.UNSUPPORTED_COMPRESSION_TYPE, result);
        } else {
            unfinished++;
            caller.broker()
                    .records()
                    .produce(
                            target.partition(),
                            bytes,
                            acks,
                            author,
                            answer -> answer.handle(
                                    written -> settle(() -> result.setErrorCode(KafkaError.NONE.code())
                                            .setBaseOffset(written.baseOffset())
                                            .setLogStartOffset(written.logStartOffset())
                                            .setLogAppendTimeMs(
                                                    written.appendTimeMillis().orElse(-1))),
                                    refusal -> translate(
                                            target,
                                            refusal,
                                            error -> settle(() ->
                                                    fail(target, error, result.setErrorMessage(refusal.message()))))));
        }
    }

    /** These clients look for another leader only when they are told that this is none. */
    private void translate(Target target, Refusal refusal, Consumer<KafkaError> done) {
        KafkaError error = switch (refusal.code()) {
            case OUTCOME_UNKNOWN -> KafkaError.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
            // No client knows what to do with a coordinator's error here, and all of them retry this one.
            case COORDINATOR_UNAVAILABLE -> KafkaError.NOT_ENOUGH_REPLICAS;
            case NOT_IN_TRANSACTION ->
                caller.version() < FIRST_WITH_ABORTABLE
                        ? KafkaError.INVALID_TXN_STATE
                        : KafkaError.TRANSACTION_ABORTABLE;
            case STORAGE_FAILED, DISK_FULL ->
                caller.version() < FIRST_WITH_STORAGE_ERROR
                        ? KafkaError.NOT_LEADER_OR_FOLLOWER
                        : KafkaError.KAFKA_STORAGE_ERROR;
            default -> KafkaError.of(refusal.code());
        };
        if (error == KafkaError.NOT_ENOUGH_REPLICAS || error == KafkaError.NOT_ENOUGH_REPLICAS_AFTER_APPEND) {
            caller.broker()
                    .records()
                    .isDeposed(
                            target.partition(),
                            isDeposed -> done.accept(isDeposed ? KafkaError.NOT_LEADER_OR_FOLLOWER : error));
        } else {
            done.accept(error);
        }
    }

    private void fail(Target target, KafkaError error, PartitionProduceResponse result) {
        result.setErrorCode(error.code());
        if (acks == Acks.ACKS_NONE) {
            caller.client()
                    .hangUp("Its write with acks=0 failed with " + error + ", and there is no other way to tell it.");
        } else if (caller.version() >= FIRST_WITH_HINTS) {
            target.hint(caller.directory(), error).ifPresent(hint -> {
                Directory.Endpoint leader = hint.leader();
                result.setCurrentLeader(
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

    private void settle(Runnable outcome) {
        if (!isOver) {
            outcome.run();
            if (--unfinished == 0) {
                finish();
            }
        }
    }

    private void finish() {
        isOver = true;
        timeout.cancel();
        reply.accept(response.setThrottleTimeMs(caller.broker().throttle().delayMillis(Measure.PRODUCER_BYTE_RATE)));
    }
}
