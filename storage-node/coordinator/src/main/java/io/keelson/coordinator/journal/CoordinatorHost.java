package io.keelson.coordinator.journal;

import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.Enlist;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.TransactionRef;
import java.util.function.Consumer;

/** What coordinators need from their node. Called on their loop, and calls back there in a later turn. */
public interface CoordinatorHost {
    int nodeId();

    /** The same object for as long as no topic or partition comes or goes. */
    Topics topics();

    /** Takes the call to the leader of the partition that it names, here or on another node. It is tried once. */
    void ask(LeaderCall call, Consumer<LeaderReply> done);

    void newProducerId(Consumer<Answer<Long>> done);

    /**
     * Has the transaction's coordinator take the partition in, or only confirm that it has. It answers with the serial.
     */
    default void enlist(
            TransactionRef transaction, PartitionId partition, boolean onlyVerifies, Consumer<Answer<Long>> done) {
        // With no such topic in sight, this names a partition that nobody leads, and is refused as retriable.
        PartitionId coordinator = topics().coordinatorOf(InternalTopic.TRANSACTIONS, transaction.getTransactionalId())
                .orElse(new PartitionId(new TopicId(0, 0), 0));
        ask(
                LeaderCall.newBuilder()
                        .setPartition(coordinator.toProto())
                        .setEnlist(Enlist.newBuilder()
                                .setTransaction(transaction)
                                .addPartitions(partition.toProto())
                                .setOnlyVerifies(onlyVerifies))
                        .build(),
                reply -> done.accept(Replies.refusalIn(reply)
                        .map(Answer::<Long>refused)
                        .orElseGet(() -> Answer.of(reply.getEnlisted().getSerial()))));
    }
}
