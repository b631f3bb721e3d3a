package io.keelson.kafka.records;

import io.keelson.broker.OffsetCalls;
import io.keelson.broker.OffsetFound;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.loop.Loop;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;

/** ListOffsets and OffsetForLeaderEpoch. */
final class OffsetLookups {
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long YOUNGEST = -3;
    private static final int FIRST_WITH_EPOCH = 4;
    private static final int FIRST_WITH_OFFSET_ERROR = 5;
    private static final int FIRST_WITH_YOUNGEST = 7;

    private OffsetLookups() {}

    static Isolation isolationOf(byte level) {
        return level == 0 ? Isolation.READ_UNCOMMITTED : Isolation.READ_COMMITTED;
    }

    static void listOffsets(Caller caller, ListOffsetsRequestData request, Consumer<ListOffsetsResponseData> reply) {
        Loop loop = caller.broker().loop();
        Isolation isolation = isolationOf(request.isolationLevel());
        InTurn.<ListOffsetsTopic, ListOffsetsTopicResponse>map(
                loop,
                request.topics(),
                (topic, next) -> InTurn.<ListOffsetsPartition, ListOffsetsPartitionResponse>map(
                        loop,
                        topic.partitions(),
                        (query, found) -> find(caller, topic.name(), query, isolation, found),
                        all -> next.accept(new ListOffsetsTopicResponse()
                                .setName(topic.name())
                                .setPartitions(all))),
                all -> reply.accept(new ListOffsetsResponseData().setTopics(all)));
    }

    static void endsOfEpochs(
            Caller caller, OffsetForLeaderEpochRequestData request, Consumer<OffsetForLeaderEpochResponseData> reply) {
        Loop loop = caller.broker().loop();
        InTurn.<OffsetForLeaderTopic, OffsetForLeaderTopicResult>map(
                loop,
                request.topics(),
                (topic, next) -> InTurn.<OffsetForLeaderPartition, EpochEndOffset>map(
                        loop,
                        topic.partitions(),
                        (query, found) -> findEnd(caller, topic.topic(), query, found),
                        all -> next.accept(new OffsetForLeaderTopicResult()
                                .setTopic(topic.topic())
                                .setPartitions(all))),
                all -> {
                    OffsetForLeaderEpochResponseData response = new OffsetForLeaderEpochResponseData();
                    response.topics().addAll(all);
                    reply.accept(response);
                });
    }

    private static void find(
            Caller caller,
            String topic,
            ListOffsetsPartition query,
            Isolation isolation,
            Consumer<ListOffsetsPartitionResponse> done) {
        ListOffsetsPartitionResponse result =
                new ListOffsetsPartitionResponse().setPartitionIndex(query.partitionIndex());
        Target target = Target.named(caller.directory(), topic, query.partitionIndex(), query.currentLeaderEpoch());
        Consumer<KafkaError> fail = error -> done.accept(result.setErrorCode(error.code()));
        Consumer<OffsetFound> answer = found -> found.refusal()
                .ifPresentOrElse(
                        refusal -> translate(caller, target, refusal, fail),
                        () -> done.accept(result.setOffset(found.offset().orElse(-1))
                                .setTimestamp(found.timestampMillis().orElse(-1))
                                .setLeaderEpoch(caller.version() < FIRST_WITH_EPOCH ? -1 : found.leaderEpoch())));
        OffsetCalls offsets = caller.broker().offsets();
        long time = query.timestamp();
        if (time < (caller.version() < FIRST_WITH_YOUNGEST ? EARLIEST : YOUNGEST)) {
            fail.accept(KafkaError.UNSUPPORTED_VERSION);
        } else if (!target.isHere()) {
            fail.accept(target.objection());
        } else if (time == LATEST) {
            offsets.latest(target.partition(), isolation, answer);
        } else if (time == EARLIEST) {
            offsets.earliest(target.partition(), answer);
        } else if (time == YOUNGEST) {
            offsets.youngest(target.partition(), isolation, answer);
        } else {
            offsets.atTime(target.partition(), isolation, time, answer);
        }
    }

    /** A leader that is only new is worth asking again. One that is cut off is not. */
    private static void translate(Caller caller, Target target, Refusal refusal, Consumer<KafkaError> done) {
        if (refusal.code() != ErrorCode.LEADER_NOT_READY) {
            done.accept(KafkaError.of(refusal.code()));
            return;
        }
        KafkaError notYet = caller.version() < FIRST_WITH_OFFSET_ERROR
                ? KafkaError.LEADER_NOT_AVAILABLE
                : KafkaError.OFFSET_NOT_AVAILABLE;
        caller.broker()
                .records()
                .isDeposed(
                        target.partition(),
                        isDeposed -> done.accept(isDeposed ? KafkaError.NOT_LEADER_OR_FOLLOWER : notYet));
    }

    private static void findEnd(
            Caller caller, String topic, OffsetForLeaderPartition query, Consumer<EpochEndOffset> done) {
        EpochEndOffset result = new EpochEndOffset().setPartition(query.partition());
        Target target = Target.named(caller.directory(), topic, query.partition(), query.currentLeaderEpoch());
        if (!target.isHere()) {
            done.accept(result.setErrorCode(target.objection().code()));
            return;
        }
        caller.broker()
                .offsets()
                .endOfEpoch(
                        target.partition(),
                        query.leaderEpoch(),
                        found -> done.accept(result.setErrorCode(found.refusal()
                                        .map(refusal -> KafkaError.of(refusal.code()))
                                        .orElse(KafkaError.NONE)
                                        .code())
                                .setLeaderEpoch(found.leaderEpoch())
                                .setEndOffset(found.offset().orElse(-1))));
    }
}
