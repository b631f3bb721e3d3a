package io.keelson.compatibility.differential;

import static io.keelson.compatibility.differential.RecordRequests.BESIDE_AN_ERROR;
import static io.keelson.compatibility.differential.RecordRequests.TIMELESS;
import static io.keelson.compatibility.differential.RecordRequests.fetch;
import static io.keelson.compatibility.differential.RecordRequests.listOffsets;
import static io.keelson.compatibility.differential.RecordRequests.produce;
import static io.keelson.compatibility.differential.RecordRequests.records;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.DescribeProducersRequestData;
import org.apache.kafka.common.message.DescribeTransactionsRequestData;
import org.apache.kafka.common.message.DescribeTransactionsResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListTransactionsRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;

class TransactionDifferentialTest {
    private static final String PRODUCERS =
            "DescribeProducers gives the time of a producer's last append, and no coordinator epoch";
    private static final String EPOCHS = "A producer's epoch may rise by other steps than in Kafka";

    @Scenario
    void theFirstProtocol(Side side) {
        Writer writer = new Writer(side, 60_000);
        writer.end("nothing to end", true, 3);
        writer.write("not added", 0, 10);
        writer.write("not added, and abortable", 0, 11);
        writer.add("no such partition", 3, 0, 1);
        writer.add("add", 3, 0);
        writer.write("write", 0, 10);
        writer.describe("open");
        writer.describeProducers("open");
        side.differs(PRODUCERS, "lastTimestamp");
        writer.end("commit", true, 3);
        writer.read("committed", 2);
        writer.end("commit again", true, 3);
        writer.end("abort instead", false, 3);
        writer.describe("idle");
        side.differs("An id with no open transaction has no start time", "transactionStartTimeMs");
        writer.describeProducers("idle");
        side.differs(PRODUCERS, "coordinatorEpoch");
        writer.add("add again", 0, 0);
        writer.write("write on", 1, 7);
        writer.end("abort", false, 0);
        writer.read("aborted", 4);
        writer.awaitEnd();
        writer.write("late", 2, 10);
    }

    @Scenario
    void theSecondProtocol(Side side) {
        Writer writer = new Writer(side, 60_000);
        writer.write("write", 0, 12);
        writer.end("commit", true, 5);
        writer.read("committed", 2);
        writer.end("commit again", true, 5);
        writer.end("abort instead", false, 5);
        writer.write("late", 1, 12);
        writer.epoch++;
        writer.write("in mid-sequence", 1, 12);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        writer.write("write on", 0, 12);
        writer.end("abort", false, 5);
        writer.read("aborted", 4);
        writer.epoch++;
        writer.end("abort nothing", false, 5);
        writer.epoch++;
        writer.end("commit nothing", true, 5);
        side.differs("Committing an empty transaction succeeds", "errorCode", "producerId", "producerEpoch");
    }

    @Scenario
    void aSuccessorFences(Side side) {
        Writer writer = new Writer(side, 60_000);
        writer.add("add", 3, 0);
        writer.write("write", 0, 10);
        writer.coordinator.compare("the successor", writer.init(60_000), 5);
        side.differs(EPOCHS, "producerEpoch");
        writer.read("aborted", 2);
        writer.write("a write", 1, 10);
        IntStream.of(1, 3).forEach(version -> writer.add("an add", version, 0));
        IntStream.of(1, 3).forEach(version -> writer.end("a commit", true, version));
        IntStream.of(3, 4).forEach(version -> writer.renew("a new epoch", version));
        writer.coordinator.compare(
                "offsets",
                new AddOffsetsToTxnRequestData()
                        .setTransactionalId(writer.id)
                        .setProducerId(writer.producerId)
                        .setGroupId("g"),
                3);
    }

    @Scenario
    void aTimeoutUnderTheFirstProtocol(Side side) {
        Writer writer = new Writer(side, 1500);
        writer.add("add", 3, 0);
        writer.write("write", 0, 10);
        writer.read("aborted", 2);
        writer.write("a write", 1, 10);
        writer.add("an add", 3, 0);
        writer.end("a commit", true, 3);
        writer.end("an abort", false, 3);
        writer.renew("a new epoch", 4);
        side.differs(EPOCHS, "producerEpoch");
    }

    @Scenario
    void aTimeoutUnderTheSecondProtocol(Side side) {
        Writer writer = new Writer(side, 1500);
        writer.write("write", 0, 12);
        writer.read("aborted", 2);
        writer.write("a write", 1, 12);
        writer.end("a commit", true, 5);
        side.differs("A commit that comes after the timeout is always PRODUCER_FENCED", "errorCode");
        writer.end("an abort", false, 5);
        writer.renew("a new epoch", 5);
        side.differs(EPOCHS, "producerEpoch");
    }

    @Scenario
    void wrongRequestsAreRefused(Side side) {
        Writer writer = new Writer(side, 60_000);
        Connection coordinator = writer.coordinator;
        IntStream.of(0, 900_001)
                .forEach(millis -> coordinator.compare("a timeout of " + millis, writer.init(millis), 5));
        coordinator.compare("an empty id", writer.init(1000).setTransactionalId(""), 5);
        coordinator.compare("an epoch alone", writer.init(1000).setProducerEpoch((short) 1), 5);
        side.otherThan(coordinator).compare("another node", writer.init(1000), 5);
        writer.renew("a new epoch", 5);
        writer.renew("the same again", 5);
        String absent = side.name("absent");
        side.transactionCoordinator(absent)
                .compare("no such id", new EndTxnRequestData().setTransactionalId(absent), 3);
        side.transactionCoordinator(absent)
                .compare(
                        "no such id described",
                        new DescribeTransactionsRequestData().setTransactionalIds(List.of(absent)),
                        0);
        side.ignore("producerId");
        writer.producerId += 500;
        writer.add("another producer id", 3, 0);
        side.differs("A producer id that is not the transactional id's own is PRODUCER_FENCED", "partitionErrorCode");
    }

    /** One transactional id that writes to a topic of its own. It changes its epoch only when the scenario does. */
    private static final class Writer {
        final String id;
        final String topic;
        final Connection coordinator;
        final Connection leader;
        long producerId;
        short epoch;

        Writer(Side side, int timeoutMillis) {
            id = side.name("id");
            topic = side.createTopic("orders", 1, TIMELESS);
            coordinator = side.transactionCoordinator(id);
            leader = side.leaderOf(topic, 0);
            producerId = coordinator
                    .<InitProducerIdResponseData>compare("init", init(timeoutMillis), 5)
                    .producerId();
        }

        InitProducerIdRequestData init(int timeoutMillis) {
            return new InitProducerIdRequestData().setTransactionalId(id).setTransactionTimeoutMs(timeoutMillis);
        }

        void renew(String step, int version) {
            coordinator.compare(step, init(60_000).setProducerId(producerId).setProducerEpoch(epoch), version);
        }

        void add(String step, int version, Integer... partitions) {
            AddPartitionsToTxnRequestData request = new AddPartitionsToTxnRequestData()
                    .setV3AndBelowTransactionalId(id)
                    .setV3AndBelowProducerId(producerId)
                    .setV3AndBelowProducerEpoch(epoch);
            request.v3AndBelowTopics()
                    .add(new AddPartitionsToTxnTopic().setName(topic).setPartitions(List.of(partitions)));
            coordinator.compare(step, request, version);
        }

        void write(String step, int sequence, int version) {
            MemoryRecords batch = MemoryRecords.withTransactionalRecords(
                    Compression.NONE, producerId, epoch, sequence, records(step));
            leader.compare(step, produce(topic, batch).setTransactionalId(id), version);
        }

        void end(String step, boolean commits, int version) {
            coordinator.compare(
                    step,
                    new EndTxnRequestData()
                            .setTransactionalId(id)
                            .setProducerId(producerId)
                            .setProducerEpoch(epoch)
                            .setCommitted(commits),
                    version);
        }

        /** Kafka writes its markers after it has answered. */
        void read(String step, long stableOffset) {
            leader.<FetchResponseData>compareWhen(
                    step,
                    fetch(topic, 0).setIsolationLevel((byte) 1),
                    12,
                    reply -> reply.responses().get(0).partitions().get(0).lastStableOffset() == stableOffset);
        }

        void awaitEnd() {
            coordinator.<DescribeTransactionsResponseData>askUntil(
                    description(),
                    0,
                    reply ->
                            !reply.transactionStates().get(0).transactionState().startsWith("Prepare"));
        }

        void describe(String step) {
            awaitEnd();
            leader.compare(step + " end", listOffsets(topic, -1).setIsolationLevel((byte) 1), 7);
            coordinator.compare(
                    step + " listed",
                    new ListTransactionsRequestData()
                            .setProducerIdFilters(List.of(producerId))
                            .setStateFilters(List.of("Ongoing", "Unheard")),
                    1);
            coordinator.compare(step + " described", description(), 0);
        }

        void describeProducers(String step) {
            DescribeProducersRequestData request = new DescribeProducersRequestData();
            request.topics()
                    .add(new DescribeProducersRequestData.TopicRequest()
                            .setName(topic)
                            .setPartitionIndexes(List.of(0)));
            leader.compare(step + " producers", request, 0);
        }

        private DescribeTransactionsRequestData description() {
            return new DescribeTransactionsRequestData().setTransactionalIds(List.of(id));
        }
    }
}
