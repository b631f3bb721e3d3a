package io.keelson.compatibility.differential;

import static io.keelson.compatibility.differential.RecordRequests.BESIDE_AN_ERROR;
import static io.keelson.compatibility.differential.RecordRequests.TIMELESS;
import static io.keelson.compatibility.differential.RecordRequests.batch;
import static io.keelson.compatibility.differential.RecordRequests.fetch;
import static io.keelson.compatibility.differential.RecordRequests.listOffsets;
import static io.keelson.compatibility.differential.RecordRequests.produce;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;

class FetchDifferentialTest {
    @Scenario
    void everyVersionReadsTheSame(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = filled(side, topic);
        FetchRequestData request = fetch(topic, 1);
        request.topics().get(0).setTopicId(side.topicId(topic));
        for (int version = 4; version <= 16; version++) {
            leader.compare("version " + version, request, version);
        }
        leader.compare("committed", fetch(topic, 0).setIsolationLevel((byte) 1), 12);
        leader.compare("at the end", fetch(topic, 5).setMinBytes(1).setMaxWaitMs(50), 12);
        leader.compare("one byte for the partition", fetch(topic, partition -> partition.setPartitionMaxBytes(1)), 12);
        leader.compare("no bytes at all", fetch(topic, 0).setMaxBytes(0), 12);
    }

    @Scenario
    void wrongReadsAreRefused(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = filled(side, topic);
        leader.compare("past the end", fetch(topic, 6), 12);
        leader.compare("below zero", fetch(topic, -1), 12);
        leader.compare("no such topic", fetch(side.name("absent"), 0), 12);
        side.differs(BESIDE_AN_ERROR, "abortedTransactions");
        leader.compare("no such partition", fetch(topic, partition -> partition.setPartition(1)), 12);
        side.differs(BESIDE_AN_ERROR, "abortedTransactions");
        leader.compare("a later epoch", fetch(topic, partition -> partition.setCurrentLeaderEpoch(1)), 12);
        leader.compare(
                "diverged",
                fetch(topic, partition -> partition.setFetchOffset(9).setLastFetchedEpoch(0)),
                12);
        FetchRequestData byId = fetch(topic, 0);
        byId.topics().get(0).setTopicId(new Uuid(7, 7));
        leader.compare("no such id", byId, 16);
        side.differs(BESIDE_AN_ERROR, "abortedTransactions");
        side.otherThan(leader).compare("a follower", fetch(topic, 0), 10);
        side.otherThan(leader).compare("a follower, which Kafka lets serve", fetch(topic, 5), 12);
        side.differs("Followers serve no reads", "*");
    }

    @Scenario
    void aSessionSaysOnlyWhatHasChanged(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = filled(side, topic);
        int id = leader.<FetchResponseData>compare("open", fetch(topic, 0).setSessionEpoch(0), 12)
                .sessionId();
        leader.compare("move on", fetch(topic, 5).setSessionId(id).setSessionEpoch(1), 12);
        leader.ask(produce(topic, batch("f")), 12);
        leader.compare("news", new FetchRequestData().setSessionId(id).setSessionEpoch(2), 12);
        leader.compare("a wrong epoch", new FetchRequestData().setSessionId(id).setSessionEpoch(9), 12);
        leader.compare(
                "ids instead of names", new FetchRequestData().setSessionId(id).setSessionEpoch(3), 13);
        leader.compare("a wrong id", new FetchRequestData().setSessionId(id ^ 2).setSessionEpoch(3), 12);
        leader.compare("close", fetch(topic, 6).setSessionId(id), 12);
        leader.compare("closed", new FetchRequestData().setSessionId(id).setSessionEpoch(3), 12);
    }

    @Scenario
    void offsetsAreFoundByTime(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = side.leaderOf(topic, 0);
        LongStream.of(-3, -2, -1, 0).forEach(time -> leader.compare("empty, " + time, listOffsets(topic, time), 7));
        filled(side, topic);
        LongStream.of(-4, -3, -2, -1, 0, 1500, 3000, 3001)
                .forEach(time -> leader.compare("time " + time, listOffsets(topic, time), 7));
        IntStream.range(1, 7)
                .forEach(version -> leader.compare("version " + version, listOffsets(topic, 1500), version));
        leader.compare("youngest too early", listOffsets(topic, -3), 6);
        leader.compare("no such topic", listOffsets(side.name("absent"), -1), 7);
        side.otherThan(leader).compare("a follower", listOffsets(topic, -1), 7);
    }

    @Scenario
    void epochsEnd(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = filled(side, topic);
        IntStream.of(-1, 0, 1).forEach(epoch -> leader.compare("epoch " + epoch, endOf(topic, epoch, -1), 4));
        leader.compare("a later leader", endOf(topic, 0, 1), 3);
        leader.compare("no such topic", endOf(side.name("absent"), 0, -1), 2);
        side.otherThan(leader).compare("a follower", endOf(topic, 0, 0), 4);
    }

    private static OffsetForLeaderEpochRequestData endOf(String topic, int epoch, int currentEpoch) {
        OffsetForLeaderEpochRequestData request = new OffsetForLeaderEpochRequestData();
        request.topics()
                .add(new OffsetForLeaderTopic()
                        .setTopic(topic)
                        .setPartitions(List.of(new OffsetForLeaderPartition()
                                .setLeaderEpoch(epoch)
                                .setCurrentLeaderEpoch(currentEpoch))));
        return request;
    }

    private static Connection filled(Side side, String topic) {
        Connection leader = side.leaderOf(topic, 0);
        leader.ask(produce(topic, batch("a", "b", "c")), 12);
        leader.ask(produce(topic, batch("d", "e")), 12);
        return leader;
    }
}
