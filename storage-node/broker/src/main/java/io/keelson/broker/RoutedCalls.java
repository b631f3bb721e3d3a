package io.keelson.broker;

import io.keelson.batch.RecordBatch;
import io.keelson.broker.access.Access;
import io.keelson.broker.access.LeaderRights;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.BatchesRead;
import io.keelson.proto.peer.v1.FindBound;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.ReadBatches;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.Measure;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The calls of a {@link Broker} that write and read a partition wherever its leader is, for clients that do not look
 * for leaders. Each makes one attempt.
 */
public final class RoutedCalls {
    private final Station station;
    private final Access access;

    RoutedCalls(Station station, Access access) {
        this.station = station;
        this.access = access;
    }

    /**
     * Writes with {@code acks=all}, and answers with the offset of the batch's first record. The caller charges its
     * quota, once for all attempts.
     */
    public void append(PartitionId partition, RecordBatch batch, Consumer<Answer<Long>> done) {

        route(partition, LeaderCall.newBuilder().setAppend(batch.toByteString()), LeaderReply::getOffset, done);
    }

    public void find(PartitionId partition, FindBound bound, Consumer<Answer<Long>> done) {
        route(partition, LeaderCall.newBuilder().setFindBound(bound), LeaderReply::getOffset, done);
    }

    /** The batches have gaps in the place of markers, and of what the reader is not to see. */
    public void read(PartitionId partition, ReadBatches read, Consumer<Answer<BatchesRead>> done) {
        Function<LeaderReply, BatchesRead> charged = reply -> {
            access.throttle()
                    .charge(
                            Measure.CONSUMER_BYTE_RATE,
                            reply.getRead().getBatches().size());
            return reply.getRead();
        };
        route(partition, LeaderCall.newBuilder().setRead(read), charged, done);
    }

    private <T> void route(
            PartitionId partition,
            LeaderCall.Builder unsigned,
            Function<LeaderReply, T> content,
            Consumer<Answer<T>> done) {
        LeaderRights rights = new LeaderRights(access, station.view().image());
        LeaderCall call =
                rights.signed(unsigned).setPartition(partition.toProto()).build();
        boolean writes = call.hasAppend();
        rights.objectionTo(call)
                .ifPresentOrElse(
                        objection -> station.loop().execute(() -> done.accept(Answer.refused(objection))),
                        () -> station.router.route(
                                call,
                                station.answers::answerHere,
                                (cause, mayHaveArrived) -> new Refusal(
                                        writes && mayHaveArrived ? ErrorCode.OUTCOME_UNKNOWN : ErrorCode.UNAVAILABLE,
                                        cause),
                                reply -> done.accept(Replies.refusalIn(reply)
                                        .map(Answer::<T>refused)
                                        .orElseGet(() -> Answer.of(content.apply(reply))))));
    }
}
