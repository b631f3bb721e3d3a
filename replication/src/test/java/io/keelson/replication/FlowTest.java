package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.Append;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.replication.FakeLog.Job;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowTest extends Story {
    @Test
    void backedUpPartitionStopsAtItsWindowAndBlocksNoOther() {
        newPartition();
        Partition sameStream = newPartition();
        orders.logOn(c).stall(Job.SYNC);
        Write last = orders.burst(50);

        assertThat(orders.logOn(c).values()).hasSizeBetween(1, 7);
        assertThat(sameStream.write("paid").offset()).isZero();

        orders.logOn(c).resume();
        aMomentPasses();
        assertThat(last.offset()).isEqualTo(49);
    }

    @Test
    void followersThatKeepUpAreServedFromMemory() {
        IntStream.range(0, 10).forEach(i -> orders.write("record " + i));

        assertThat(orders.logOn(c).values()).hasSize(10);
        assertThat(orders.logOn(a).diskReads()).isZero();
    }

    @Test
    void manyPartitionsCatchUpFromDiskAFewAtATime() {
        List<Partition> many = Stream.generate(this::newPartition).limit(20).toList();
        c.cutPower();
        for (Partition partition : many) {
            partition.commitIsr(a, b);
            partition.burst(10);
            partition.logOn(a).stall(Job.READ);
        }
        int readsBefore = diskReadsOf(many);
        start(c);
        publish();
        aMomentPasses();
        assertThat(diskReadsOf(many) - readsBefore)
                .as("four for each of the two loops")
                .isEqualTo(8);

        // The new rounds must give back the turns at the disk that the old ones held.
        many.forEach(partition -> partition.elect(a, b));
        many.forEach(partition -> partition.logOn(a).resume());
        aMomentPasses();
        assertThat(many).allSatisfy(partition -> {
            assertThat(partition.logOn(c).values()).hasSize(10);
            assertThat(partition.wishesOf(a)).containsExactly("ISR [A, B, C]");
        });
    }

    @Test
    void followerWithNoRoomStopsReadingAndIsNotTakenForSilent() {
        c.fillDisk();
        List<Write> writes = IntStream.range(0, 10)
                .mapToObj(i -> orders.write("record " + i))
                .toList();
        loop.advance(PAST_SILENCE_MILLIS);
        assertThat(orders.logOn(c).values()).hasSizeLessThan(5);
        assertThat(a.requests).isEmpty();

        c.drainDisk();
        aMomentPasses();
        assertThat(writes).allMatch(write -> write.offset() != null);
    }

    @ParameterizedTest
    @CsvSource({"7, base offset", "11, length", "15, leader epoch", "65, record"})
    void batchDamagedOnTheWireIsSentAgain(int index, String field) {
        a.wire.outgoing = frame -> {
            if (frame.getMessagesCount() == 0) {
                return frame;
            }
            a.wire.outgoing = UnaryOperator.identity();
            LeaderFrame.Builder damaged = frame.toBuilder();
            Append.Builder append = damaged.getMessagesBuilder(0).getAppendBuilder();
            byte[] bytes = append.getBatches(0).toByteArray();
            bytes[index] ^= 0x40;
            append.setBatches(0, ByteString.copyFrom(bytes));
            return damaged.build();
        };

        assertThat(orders.write("paid").offset()).isZero();
        assertThat(a.wire.received)
                .as(field)
                .filteredOn(FollowerMessage::hasAbandoned)
                .hasSize(1);
        assertThat(nodes)
                .allSatisfy(node -> assertThat(orders.logOn(node).values()).containsExactly("paid"));
    }

    @Test
    void writeInFlightSurvivesANewConnection() {
        network.silence(c.address, a.address);
        Write write = orders.write("paid");
        loop.advance(2100);
        network.heal();
        aMomentPasses();

        assertThat(write.offset()).isZero();
        assertThat(orders.logOn(c).values()).containsExactly("paid");
    }

    @Test
    void partitionsReachTheirOwnersOnNodesWithDifferentNumbersOfLoops() {
        List<Partition> many = Stream.generate(this::newPartition).limit(6).toList();
        many.get(1).elect(b, a, c);
        many.get(2).elect(c, a, b);

        for (Partition partition : many) {
            assertThat(partition.write(partition.id.toString()).offset()).isZero();
            assertThat(nodes)
                    .allSatisfy(node ->
                            assertThat(partition.logOn(node).values()).containsExactly(partition.id.toString()));
        }
    }

    private int diskReadsOf(List<Partition> partitions) {
        return partitions.stream()
                .mapToInt(partition -> partition.logOn(a).diskReads())
                .sum();
    }
}
