package io.keelson.compatibility.differential;

import static io.keelson.compatibility.differential.RecordRequests.BESIDE_AN_ERROR;
import static io.keelson.compatibility.differential.RecordRequests.TIMELESS;
import static io.keelson.compatibility.differential.RecordRequests.batch;
import static io.keelson.compatibility.differential.RecordRequests.fetch;
import static io.keelson.compatibility.differential.RecordRequests.listOffsets;
import static io.keelson.compatibility.differential.RecordRequests.produce;
import static io.keelson.compatibility.differential.RecordRequests.records;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

class ProduceDifferentialTest {
    private static final int LEADER_EPOCH_AT = 12;
    private static final int CHECKSUM_AT = 17;
    private static final int ATTRIBUTES_AT = 21;
    private static final int MAX_TIMESTAMP_AT = 35;
    private static final int RECORD_COUNT_AT = 57;
    private static final short CONTROL = 0x20;

    @Scenario
    void everyVersionAndCodecIsStoredAsItCame(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = side.leaderOf(topic, 0);
        for (int version = 3; version <= 12; version++) {
            leader.compare("version " + version, produce(topic, batch("a", "b")), version);
        }
        for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
            leader.compare(
                    codec,
                    produce(
                            topic,
                            MemoryRecords.withRecords(Compression.of(codec).build(), records(codec))),
                    12);
        }
        leader.compare("no latest timestamp", produce(topic, edited(bytes -> bytes.putLong(MAX_TIMESTAMP_AT, -1))), 12);
        leader.compare("an epoch", produce(topic, edited(bytes -> bytes.putInt(LEADER_EPOCH_AT, 9))), 12);
        leader.post(produce(topic, batch("unanswered")).setAcks((short) 0), 12);
        leader.compare("one ack", produce(topic, batch("c")).setAcks((short) 1), 12);
        leader.compare("all acks", produce(topic, batch("d")), 12);
        leader.compare("the log", fetch(topic, 0), 12);
    }

    @Scenario
    void aTopicMayStampAndRecompress(Side side) {
        String topic = side.createTopic("stamped", 1, "message.timestamp.type=LogAppendTime", "compression.type=zstd");
        Connection leader = side.leaderOf(topic, 0);
        leader.compare("the write", produce(topic, batch("a", "b")), 12);
        leader.compare("the log", fetch(topic, 0), 12);
        leader.compare("the log, in a version from before the codec", fetch(topic, 0), 9);
    }

    @Scenario
    void wrongWritesAreRefused(Side side) {
        String topic = side.createTopic("orders", 1, "max.message.bytes=1000", "message.timestamp.after.max.ms=1000");
        Connection leader = side.leaderOf(topic, 0);
        leader.compare("no such topic", produce(side.name("absent"), batch("a")), 12);
        leader.compare("no such partition", produce(topic, 1, batch("a")), 12);
        leader.compare("two acks", produce(topic, batch("a")).setAcks((short) 2), 12);
        leader.compare("too large", produce(topic, batch("x".repeat(1000))), 12);
        leader.compare(
                "zstd too early",
                produce(topic, MemoryRecords.withRecords(Compression.zstd().build(), records("a"))),
                6);
        leader.compare(
                "from the future",
                produce(
                        topic,
                        MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(Long.MAX_VALUE / 2, new byte[1]))),
                7);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare("a control batch", produce(topic, edited(bytes -> bytes.putShort(ATTRIBUTES_AT, CONTROL))), 7);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare("a wrong count", produce(topic, edited(bytes -> bytes.putInt(RECORD_COUNT_AT, 3))), 7);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare(
                "a wrong checksum",
                produce(topic, MemoryRecords.readableRecords(batch("a").buffer().putInt(CHECKSUM_AT, 1))),
                7);
        leader.compare("no batch", produce(topic, MemoryRecords.EMPTY), 7);
        leader.compare(
                "two batches",
                produce(
                        topic,
                        MemoryRecords.readableRecords(
                                ByteBuffer.allocate(2 * batch("a").sizeInBytes())
                                        .put(batch("a").buffer())
                                        .put(batch("a").buffer())
                                        .flip())),
                7);
        leader.compare(
                "an old format",
                produce(topic, MemoryRecords.withRecords((byte) 1, Compression.NONE, records("x".repeat(100)))),
                7);
        leader.compare("the log", fetch(topic, 0), 12);
        leader.compare("a version that is only advertised", produce(topic, batch("a")), 2);
    }

    @Scenario
    void aFollowerNamesTheLeaderAndDropsAWriterThatWantsNoAnswer(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = side.leaderOf(topic, 0);
        Connection follower = side.otherThan(leader);
        follower.compare("without a hint", produce(topic, batch("a")), 9);
        ProduceResponseData hinted = follower.compare("with a hint", produce(topic, batch("a")), 10);
        side.compare("the hint", hinted.nodeEndpoints().find(leader.node()) != null);
        follower.post(produce(topic, batch("a")).setAcks((short) 0), 12);
        follower.compare("the next request", listOffsets(topic, -1), 7);
    }

    @Scenario
    void sequencesAreChecked(Side side) {
        String topic = side.createTopic("orders", 1, TIMELESS);
        Connection leader = side.leaderOf(topic, 0);
        long id = leader.<InitProducerIdResponseData>compare(
                        "init", new InitProducerIdRequestData().setTransactionalId(null), 5)
                .producerId();
        leader.compare("the first", numbered(topic, id, 0, 0), 12);
        leader.compare("the second", numbered(topic, id, 0, 1), 12);
        leader.compare("the first again", numbered(topic, id, 0, 0), 12);
        side.differs("The answer to a repeated batch does not have its first timestamp", "logAppendTimeMs");
        leader.compare("a leap", numbered(topic, id, 0, 3), 12);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare("a new epoch in mid-sequence", numbered(topic, id, 1, 1), 12);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare("a new epoch", numbered(topic, id, 1, 0), 12);
        leader.compare("the old epoch", numbered(topic, id, 0, 2), 12);
        side.differs(BESIDE_AN_ERROR, "logStartOffset");
        leader.compare("a stranger in mid-sequence", numbered(topic, id + 500, 0, 5), 12);
        side.differs(
                "A producer that a partition has never seen must start at sequence 0",
                "errorCode",
                "baseOffset",
                "logStartOffset");
    }

    @Scenario
    void aCompactedTopicAndARecordWithNoKey(Side side) {
        String topic = side.createTopic("table", 1, "cleanup.policy=compact");
        side.leaderOf(topic, 0)
                .compare(
                        "the write",
                        produce(
                                topic,
                                MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(1000, new byte[1]))),
                        7);
        side.differs("A compacted topic takes records with no key", "errorCode", "baseOffset");
    }

    private static MemoryRecords edited(Consumer<ByteBuffer> edit) {
        ByteBuffer bytes = batch("a", "b").buffer();
        edit.accept(bytes);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.duplicate().position(ATTRIBUTES_AT));
        return MemoryRecords.readableRecords(bytes.putInt(CHECKSUM_AT, (int) checksum.getValue()));
    }

    private static ProduceRequestData numbered(String topic, long id, int epoch, int sequence) {
        return produce(
                topic,
                MemoryRecords.withIdempotentRecords(Compression.NONE, id, (short) epoch, sequence, records("a")));
    }
}
