package io.keelson.cluster.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.RaftAppendAck;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftMember;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftVoteReply;
import io.keelson.proto.peer.v1.Round;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Traces made by hand, in which times are in seconds and the write takes from 10 to 11. */
class SyncAuditTest {
    private static final String SEGMENT = "/data/orders-0/000.log";
    private static final String WAL = "/data/rocksdb/004.log";
    private static final String RECORD_WRITE =
            write(10, SEGMENT, Facts.record(0, 0).getBytes(UTF_8));
    private static final Message TO_CLIENT = ProduceResponse.newBuilder()
            .addResults(ProduceResult.newBuilder().setBaseOffset(0))
            .build();

    private final SyncAudit audit = new SyncAudit();

    /** A write, and a message that vouches for it. */
    enum Promise {
        TO_CLIENT(SEGMENT, RECORD_WRITE, SyncAuditTest.TO_CLIENT),
        TO_PARTITION_LEADER(
                SEGMENT,
                RECORD_WRITE,
                FollowerFrame.newBuilder()
                        .addMessages(FollowerMessage.newBuilder()
                                .setRound(Round.newBuilder().setPartition(PartitionRef.getDefaultInstance()))
                                .setSyncedEndOffset(1))
                        .build()),
        RAFT_VOTE(
                WAL,
                put(
                        'h',
                        RaftHardState.newBuilder()
                                .setTerm(4)
                                .setVote(RaftMember.getDefaultInstance())
                                .build()),
                raft(RaftMessage.newBuilder()
                        .setTerm(4)
                        .setVoteReply(RaftVoteReply.newBuilder().setGranted(true)))),
        RAFT_APPEND(
                WAL,
                put('e', RaftEntry.newBuilder().setIndex(1).build()),
                raft(RaftMessage.newBuilder()
                        .setAppendAck(RaftAppendAck.newBuilder().setSyncedIndex(1))));

        final String file;
        final String write;
        final Message message;

        Promise(String file, String write, Message message) {
            this.file = file;
            this.write = write;
            this.message = message;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSyncBetweenTheWriteAndTheAcknowledgementPasses(Promise promise) {
        audit.add(1, 0, Stream.of(promise.write, sync(12, promise.file, 1), send(14, promise.message)));

        assertThat(audit.acknowledgements(Acknowledgement.Kind.valueOf(promise.name())))
                .hasSize(1);
        assertThat(audit.violations()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void noOtherSyncDoes(Promise promise) {
        Map<String, String> syncs = Map.of(
                "none", "",
                "of another file", sync(12, "/data/other", 1),
                "begun during the write", sync(10, promise.file, 2),
                "still under way", sync(12, promise.file, 3),
                "afterwards", sync(15, promise.file, 1),
                "failed", sync(12, promise.file, 1).replace("= 0 (DELAYED)", "= -1 EIO (Input/output error)"));

        syncs.forEach((which, sync) -> {
            SyncAudit bad = new SyncAudit();
            bad.add(1, 0, Stream.of(promise.write, sync, send(14, promise.message)));
            assertThat(bad.violations()).as(which).singleElement().asString().contains(promise.name());
        });
    }

    @Test
    void aClientsAcknowledgementNeedsEveryNodesSync() {
        audit.add(1, 0, Stream.of(RECORD_WRITE, sync(12, SEGMENT, 1), send(14, TO_CLIENT)));
        audit.add(2, 1, Stream.of(RECORD_WRITE, sync(12, SEGMENT, 3)));

        assertThat(audit.violations())
                .containsExactly("node 1 sent TO_CLIENT for [record 0 of partition 0] before node 2 had synced it");
    }

    @Test
    void interruptedLinesAndPartialWritesAreJoined() {
        byte[] frame = frameOf(TO_CLIENT);
        audit.add(
                1,
                0,
                Stream.of(
                        RECORD_WRITE,
                        "8 12.000000 fdatasync(5<" + SEGMENT + "> <unfinished ...>",
                        write(12, "socket:[1]", frame).replace("= " + frame.length, "= 11"),
                        "8 13.000000 <... fdatasync resumed>) = 0 <1.000000>",
                        write(14, "socket:[1]", Arrays.copyOfRange(frame, 11, frame.length))));

        assertThat(audit.acknowledgements(Acknowledgement.Kind.TO_CLIENT)).hasSize(1);
        assertThat(audit.violations()).isEmpty();
    }

    @Test
    void aPreVotePromisesNothing() {
        audit.add(
                1,
                0,
                Stream.of(send(
                        14,
                        raft(RaftMessage.newBuilder()
                                .setVoteReply(RaftVoteReply.newBuilder()
                                        .setGranted(true)
                                        .setPreVote(true))))));

        assertThat(audit.acknowledgements(Acknowledgement.Kind.RAFT_VOTE)).isEmpty();
    }

    private static Message raft(RaftMessage.Builder message) {
        return ControlMessage.newBuilder().setRaft(message).build();
    }

    private static String put(char key, Message value) {
        ByteBuffer record = ByteBuffer.allocate(23 + value.getSerializedSize())
                .put(6, (byte) 1)
                .position(19);
        record.put(new byte[] {1, 1, (byte) key, (byte) value.getSerializedSize()})
                .put(value.toByteArray());
        return write(10, WAL, record.array());
    }

    private static String send(int second, Message message) {
        return write(second, "socket:[1]", frameOf(message));
    }

    private static byte[] frameOf(Message message) {
        int size = message.getSerializedSize();
        return ByteBuffer.allocate(14 + size)
                .putInt((5 + size) << 8)
                .put((byte) 0)
                .putInt(3)
                .put((byte) 0)
                .putInt(size)
                .put(message.toByteArray())
                .array();
    }

    private static String write(int second, String file, byte[] bytes) {
        return "7 %d.000000 write(5<%s>, \"%s\", %d) = %d <1.000000>"
                .formatted(second, file, HexFormat.of().withPrefix("\\x").formatHex(bytes), bytes.length, bytes.length);
    }

    private static String sync(int second, String file, int seconds) {
        return "8 %d.000000 fdatasync(5<%s>) = 0 (DELAYED) <%d.000000>".formatted(second, file, seconds);
    }
}
