package io.keelson.broker;

import com.google.protobuf.ByteString;
import io.keelson.coordinator.journal.Replies;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Authorship;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.BatchesRead;
import io.keelson.proto.peer.v1.FindBound;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.ReadBatches;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Answers the calls that are meant for a leader on this node, whichever node they come from. Owned by one data loop.
 */
final class LeaderAnswers {
    private static final Authorship NO_TRANSACTION = new Authorship("", false);

    private static final Refusal DEPOSED = new Refusal(
            ErrorCode.NOT_LEADER, "The partition's leader is cut off, and may have been replaced. Ask another node.");

    /** They share the peer port's links with Raft, replication and the coordinators. */
    private static final int MAX_PEER_READS = 4096;

    private static final Refusal CROWDED = new Refusal(
            ErrorCode.UNAVAILABLE,
            "The partition's leader serves as many streams of other nodes as it may. Close some, or ask"
                    + " the leader itself.");

    private final Loop loop;
    private final LeaderRouter router;
    private final RecordCalls records;
    private final OffsetCalls offsets;
    private final int maxPeerReads;
    private int peerReads;

    LeaderAnswers(Loop loop, LeaderRouter router, RecordCalls records, OffsetCalls offsets, int loops) {
        this.maxPeerReads = MAX_PEER_READS / loops;
        this.loop = loop;
        this.router = router;
        this.records = records;
        this.offsets = offsets;
    }

    void answerHere(LeaderCall call, Consumer<LeaderReply> done) {
        PartitionId partition = PartitionId.from(call.getPartition());
        switch (call.getKindCase()) {
            case APPEND -> appendHere(partition, call.getAppend(), done);
            case FIND_BOUND -> findHere(partition, call.getFindBound(), done);
            case READ -> {
                if (call.hasSenderId()) {
                    readForPeer(partition, call.getRead(), done);
                } else {
                    readHere(partition, call.getRead(), done);
                }
            }
            default -> router.answerHere(call, done);
        }
    }

    private void appendHere(PartitionId partition, ByteString batch, Consumer<LeaderReply> done) {
        records.produce(
                partition,
                ByteBuffer.wrap(batch.toByteArray()),
                Acks.ACKS_ALL,
                NO_TRANSACTION,
                answer -> answer.handle(
                        written -> done.accept(offset(written.baseOffset())),
                        refusal -> done.accept(Replies.refusing(refusal))));
    }

    private void findHere(PartitionId partition, FindBound bound, Consumer<LeaderReply> done) {
        Consumer<OffsetFound> reply = found -> done.accept(found.refusal()
                .map(Replies::refusing)
                .orElseGet(() -> offset(found.offset().orElseThrow())));
        if (bound.getIsEnd()) {
            offsets.latest(partition, bound.getIsolation(), reply);
        } else {
            offsets.earliest(partition, reply);
        }
    }

    private void readForPeer(PartitionId partition, ReadBatches read, Consumer<LeaderReply> done) {
        if (peerReads >= maxPeerReads) {
            done.accept(Replies.refusing(CROWDED));
            return;
        }
        peerReads++;
        readHere(partition, read, reply -> {
            peerReads--;
            done.accept(reply);
        });
    }

    private void readHere(PartitionId partition, ReadBatches read, Consumer<LeaderReply> done) {
        OptionalInt lastEpoch = read.hasLastEpoch() ? OptionalInt.of(read.getLastEpoch()) : OptionalInt.empty();
        records.fetch(partition, read.getIsolation(), read.getOffset(), lastEpoch, read.getMaxBytes(), fetched -> {
            long endOffset = fetched.endOffset(read.getIsolation());
            if (fetched.refusal().isPresent()) {
                done.accept(Replies.refusing(fetched.refusal().get()));
            } else if (read.getOffset() >= endOffset && read.getMaxWaitMillis() > 0) {
                awaitRecords(partition, read, done);
            } else {
                BatchesRead.Builder result = BatchesRead.newBuilder()
                        .setBatches(fetched.slice().filtered().toByteString())
                        .setEndOffset(endOffset);
                done.accept(LeaderReply.newBuilder().setRead(result).build());
            }
        });
    }

    /** A leader that may have been replaced cannot promise that its silence means a quiet topic. */
    private void awaitRecords(PartitionId partition, ReadBatches read, Consumer<LeaderReply> done) {
        records.isDeposed(partition, isDeposed -> {
            if (isDeposed) {
                done.accept(Replies.refusing(DEPOSED));
            } else {
                new Wait(() -> readHere(
                                partition, read.toBuilder().clearMaxWaitMillis().build(), done))
                        .start(partition, read);
            }
        });
    }

    private static LeaderReply offset(long offset) {
        return LeaderReply.newBuilder().setOffset(offset).build();
    }

    /** Ends once, with records or with its time. */
    private final class Wait {
        private final Runnable then;
        private List<Alarm> alarms = List.of();

        Wait(Runnable then) {
            this.then = then;
        }

        void start(PartitionId partition, ReadBatches read) {
            alarms = List.of(
                    records.whenFetchable(partition, read.getIsolation(), read.getOffset(), this::end),
                    loop.schedule(Math.min(read.getMaxWaitMillis(), Limits.MAX_HEARTBEAT_WAIT_MILLIS), this::end));
        }

        private void end() {
            if (!alarms.isEmpty()) {
                alarms.forEach(Alarm::cancel);
                alarms = List.of();
                then.run();
            }
        }
    }
}
