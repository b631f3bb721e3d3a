package io.keelson.quorum.raft;

import static io.keelson.quorum.raft.TestQuorum.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.RaftMessage;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    private static final int VALUE_COUNT = 12;

    private TestQuorum quorum;
    private TestNode behind;

    /** Leaves one voter down, and far enough behind that it needs a snapshot of five chunks. */
    @BeforeEach
    void outrunOneVoter() {
        quorum = new TestQuorum(1, 3, 0);
        quorum.snapshotThresholdBytes = 200 << 10;
        quorum.form();
        behind = quorum.votersOtherThan(quorum.leader()).get(0);
        behind.powerCut();
        for (int i = 0; i < VALUE_COUNT; i++) {
            quorum.commit(i + "x".repeat(100 << 10));
        }
        quorum.loop.advance(10);
    }

    @Test
    void aNodeRestartsFromItsSnapshotWithTheLogBeneathItTrimmed() {
        TestNode leader = quorum.leader();
        List<Member> voters = leader.voters;
        assertThat(leader.store.contents().entries()).isEmpty();

        leader.powerCut();
        quorum.start(leader);

        assertThat(leader.applied.size()).isEqualTo(VALUE_COUNT);
        assertThat(leader.voters).isEqualTo(voters);
    }

    @Test
    void aVoterBehindTheLogGetsEachChunkOnceAndThenTheLog() {
        List<TestNetwork.Packet> chunks = quorum.network.record(SnapshotTest::carriesData);
        quorum.commit("after");

        quorum.start(behind);
        quorum.awaitAgreement();

        assertThat(chunks)
                .hasSize(5)
                .allMatch(
                        packet -> packet.message().getSnapshotChunk().getData().size() <= 256 << 10);
        assertThat(behind.count("raft.snapshots.restored")).isEqualTo(1);
        assertThat(behind.applied.get(VALUE_COUNT)).isEqualTo("after");
    }

    @Test
    void aDamagedChunkIsNeverInstalled() {
        AtomicBoolean isDamaged = new AtomicBoolean();
        quorum.network.damage(packet -> {
            if (!carriesData(packet) || isDamaged.getAndSet(true)) {
                return packet;
            }
            RaftMessage.Builder message = packet.message().toBuilder();
            ByteString data = message.getSnapshotChunk().getData();
            message.getSnapshotChunkBuilder()
                    .setData(ByteString.copyFromUtf8("?").concat(data.substring(1)));
            return new TestNetwork.Packet(packet.from(), packet.to(), message.build());
        });
        List<TestNetwork.Packet> chunks = quorum.network.record(SnapshotTest::carriesData);

        quorum.start(behind);
        quorum.awaitAgreement();

        assertThat(chunks).hasSize(10);
    }

    @Test
    void aPowerCutAtAnyStepOfTheTransferLeavesTheOldStateOrTheNew() {
        for (int millis = 0; millis < 25; millis++) {
            quorum.start(behind);
            assertThat(behind.applied.size()).isIn(0, VALUE_COUNT);
            quorum.loop.advance(millis);
            behind.powerCut();
            quorum.loop.advance(5);
        }

        assertThat(behind.store.contents().snapshotIndex())
                .isEqualTo(quorum.leader().store.contents().snapshotIndex());
    }

    @Test
    void aSlowAndLossyTransferCountsAsContact() {
        TestNode leader = quorum.leader();
        long term = leader.term;
        quorum.network.degrade(0.1, 500);
        quorum.start(behind);
        quorum.votersOtherThan(leader).get(1).powerCut();

        quorum.loop.advance(TIMEOUT_MILLIS + 300);
        assertThat(behind.applied).isEmpty();
        quorum.awaitAgreement();

        assertThat(leader.isActive).isTrue();
        assertThat(leader.term).isEqualTo(term);
    }

    private static boolean carriesData(TestNetwork.Packet packet) {
        return !packet.message().getSnapshotChunk().getData().isEmpty();
    }
}
