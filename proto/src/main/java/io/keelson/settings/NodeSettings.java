package io.keelson.settings;

import static io.keelson.settings.SettingType.booleans;
import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.listOf;
import static io.keelson.settings.SettingType.longs;
import static io.keelson.settings.SettingType.text;

import io.keelson.model.Address;
import io.keelson.model.Limits;
import java.util.List;

/** What a node's properties file can set. */
public final class NodeSettings {
    public static final Catalog CATALOG = new Catalog("node");

    static final int MAX_NODE_ID = 999_999;

    private static final long MAX_INTERVAL_MILLIS = 365L * 86_400_000;
    private static final SettingType<List<ListenerAddress>> LISTENER_LIST = listOf(
                    "NAME://host:port for CLIENT, PEER, KAFKA and HTTP, with commas between", ListenerAddress::parse)
            .where(ListenerAddress::areDistinct);

    public static final Setting<Integer> NODE_ID = CATALOG.declare(
            "node.id",
            ints(0, MAX_NODE_ID),
            null,
            "Required. The node's number, which no other node of the cluster has.");
    public static final Setting<String> DATA_DIR = CATALOG.declare(
            "data.dir",
            text("a path"),
            null,
            "Required. The folder for all the node's data. A relative path starts at the properties file.");
    public static final Setting<List<VoterAddress>> CONTROLLER_QUORUM_VOTERS = CATALOG.declare(
            "controller.quorum.voters",
            listOf("1, 3 or 5 different id@host:port, with commas between", VoterAddress::parse)
                    .where(VoterAddress::isQuorum),
            null,
            "Required. The peer listeners of the voters. They found a new cluster; later, only `keelson quorum`"
                    + " changes who votes.");
    public static final Setting<List<Role>> PROCESS_ROLES = CATALOG.declare(
            "process.roles",
            listOf("storage, controller or both, with a comma between", Role::parse),
            null,
            "What the node does. By default it is storage, and a controller too if it is among the voters.");
    public static final Setting<List<ListenerAddress>> LISTENERS = CATALOG.declare(
            "listeners",
            LISTENER_LIST,
            "CLIENT://127.0.0.1:7400,PEER://127.0.0.1:7401,KAFKA://127.0.0.1:9092,HTTP://127.0.0.1:7402",
            "Where the node listens for the SDK, for other nodes, for Kafka's clients, and for the"
                    + " console, metrics and health probes. KAFKA and HTTP may be left out.");
    public static final Setting<List<ListenerAddress>> ADVERTISED_LISTENERS = CATALOG.declare(
            "advertised.listeners",
            LISTENER_LIST,
            null,
            "Where others reach the listeners. By default, where they listen.");
    public static final Setting<Boolean> KAFKA_LISTENER_ENABLE = CATALOG.declare(
            "kafka.listener.enable", booleans(), "true", "Set it to false to keep the KAFKA listener closed.");
    public static final Setting<List<String>> HTTP_ALLOWED_HOSTS = CATALOG.declare(
            "http.allowed.hosts",
            SettingType.listOf(
                    "host names, with commas between",
                    name -> Address.parse(name + ":1").host()),
            null,
            "More names by which browsers and Prometheus may call the HTTP listener. IP addresses,"
                    + " localhost and the names in the node's listeners always serve.");
    public static final Setting<String> BROKER_RACK = CATALOG.declare(
            "broker.rack",
            text("a name"),
            null,
            "The node's rack or zone. A partition's replicas go to different racks where they can.");
    public static final Setting<String> PID_FILE = CATALOG.declare(
            "pid.file",
            text("a path"),
            null,
            "A file in which the running node keeps its process id. A relative path starts at the"
                    + " properties file.");

    public static final Setting<Boolean> AUTO_CREATE_TOPICS_ENABLE = CATALOG.declare(
            "auto.create.topics.enable",
            booleans(),
            "false",
            "Creates a topic when a producer first names it. `keelson dev` turns this on.");
    public static final Setting<Integer> NUM_PARTITIONS = CATALOG.declare(
            "num.partitions",
            ints(1, Limits.MAX_PARTITIONS_PER_TOPIC),
            "1",
            "The partitions of a topic that is created without a count.");
    public static final Setting<Integer> DEFAULT_REPLICATION_FACTOR = CATALOG.declare(
            "default.replication.factor",
            ints(1, Limits.MAX_REPLICAS),
            null,
            "The replicas of a topic that is created without a factor. By default 3, or as many as"
                    + " there are storage nodes if that is less.");
    public static final Setting<Integer> MIN_INSYNC_REPLICAS = CATALOG.declare(
            "min.insync.replicas",
            ints(1, Limits.MAX_REPLICAS),
            "2",
            "The default for a topic, capped at its replication factor. The controller's value"
                    + " applies, when a topic is created or altered.");
    public static final Setting<Integer> MESSAGE_MAX_BYTES = CATALOG.declare(
            "message.max.bytes",
            ints(128, Limits.MAX_BATCH_BYTES),
            "1048588",
            "The default for a topic's `max.message.bytes`.");
    public static final Setting<Integer> LOG_SEGMENT_BYTES = CATALOG.declare(
            "log.segment.bytes",
            ints(1024, Integer.MAX_VALUE),
            "1073741824",
            "The default for a topic's `segment.bytes`.");
    public static final Setting<Long> LOG_ROLL_MS = CATALOG.declare(
            "log.roll.ms", longs(1, Long.MAX_VALUE), "604800000", "The default for a topic's `segment.ms`.");
    public static final Setting<TimestampType> LOG_MESSAGE_TIMESTAMP_TYPE = CATALOG.declare(
            "log.message.timestamp.type",
            SettingType.oneOf(List.of(TimestampType.values())),
            "CreateTime",
            "The default for a topic's `message.timestamp.type`.");
    public static final Setting<Long> LOG_MESSAGE_TIMESTAMP_BEFORE_MAX_MS = CATALOG.declare(
            "log.message.timestamp.before.max.ms",
            longs(0, Long.MAX_VALUE),
            String.valueOf(Long.MAX_VALUE),
            "The default for a topic's `message.timestamp.before.max.ms`.");
    public static final Setting<Long> LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS = CATALOG.declare(
            "log.message.timestamp.after.max.ms",
            longs(0, Long.MAX_VALUE),
            String.valueOf(Long.MAX_VALUE),
            "The default for a topic's `message.timestamp.after.max.ms`.");
    public static final Setting<TopicCompression> COMPRESSION_TYPE = CATALOG.declare(
            "compression.type",
            SettingType.oneOf(List.of(TopicCompression.values())),
            "producer",
            "The default for a topic.");
    public static final Setting<Integer> COMPRESSION_GZIP_LEVEL = CATALOG.declare(
            "compression.gzip.level",
            ints(-1, 9).where(level -> level != 0).describedAs("a whole number from 1 to 9, or -1"),
            "-1",
            "The default for a topic.");
    public static final Setting<Integer> COMPRESSION_LZ4_LEVEL =
            CATALOG.declare("compression.lz4.level", ints(1, 17), "9", "The default for a topic.");
    public static final Setting<Integer> COMPRESSION_ZSTD_LEVEL =
            CATALOG.declare("compression.zstd.level", ints(-131_072, 22), "3", "The default for a topic.");
    public static final Setting<List<CleanupPolicy>> LOG_CLEANUP_POLICY = CATALOG.declare(
            "log.cleanup.policy",
            SettingType.setOf("delete, compact, both with a comma between, or nothing", CleanupPolicy::parse),
            "delete",
            "The default for a topic's `cleanup.policy`.");
    public static final Setting<Long> LOG_RETENTION_MS = CATALOG.declare(
            "log.retention.ms", longs(-1, Long.MAX_VALUE), "604800000", "The default for a topic's `retention.ms`.");
    public static final Setting<Integer> LOG_RETENTION_HOURS = CATALOG.declare(
            "log.retention.hours",
            ints(-1, Integer.MAX_VALUE),
            null,
            "The same in hours. It counts only if `log.retention.ms` is not set.");
    public static final Setting<Long> LOG_RETENTION_BYTES = CATALOG.declare(
            "log.retention.bytes", longs(-1, Long.MAX_VALUE), "-1", "The default for a topic's `retention.bytes`.");
    public static final Setting<Long> LOG_RETENTION_CHECK_INTERVAL_MS = CATALOG.declare(
            "log.retention.check.interval.ms",
            longs(1, MAX_INTERVAL_MILLIS),
            "300000",
            "How often leaders look for segments to delete.");
    public static final Setting<Boolean> LOG_COMPACTION_REQUIRE_KEY = CATALOG.declare(
            "log.compaction.require.key", booleans(), "false", "The default for a topic's `compaction.require.key`.");
    public static final Setting<Boolean> LOG_PROTECTED = CATALOG.declare(
            "log.protected", booleans(), "false", "The default for a topic's `protected`. Give every node the same.");
    public static final Setting<Double> LOG_CLEANER_MIN_CLEANABLE_RATIO = CATALOG.declare(
            "log.cleaner.min.cleanable.ratio",
            SettingType.ratios(),
            "0.5",
            "The default for a topic's `min.cleanable.dirty.ratio`.");
    public static final Setting<Long> LOG_CLEANER_MIN_COMPACTION_LAG_MS = CATALOG.declare(
            "log.cleaner.min.compaction.lag.ms",
            longs(0, Long.MAX_VALUE),
            "0",
            "The default for a topic's `min.compaction.lag.ms`.");
    public static final Setting<Long> LOG_CLEANER_MAX_COMPACTION_LAG_MS = CATALOG.declare(
            "log.cleaner.max.compaction.lag.ms",
            longs(1, Long.MAX_VALUE),
            String.valueOf(Long.MAX_VALUE),
            "The default for a topic's `max.compaction.lag.ms`.");
    public static final Setting<Long> LOG_CLEANER_DELETE_RETENTION_MS = CATALOG.declare(
            "log.cleaner.delete.retention.ms",
            longs(0, Long.MAX_VALUE),
            "86400000",
            "The default for a topic's `delete.retention.ms`.");
    public static final Setting<Long> LOG_CLEANER_BACKOFF_MS = CATALOG.declare(
            "log.cleaner.backoff.ms",
            longs(1, MAX_INTERVAL_MILLIS),
            "15000",
            "How often leaders look for logs to compact, and how long a log waits after a compaction has failed.");
    public static final Setting<Integer> LOG_CLEANER_DEDUPE_BUFFER_SIZE = CATALOG.declare(
            "log.cleaner.dedupe.buffer.size",
            ints(512, 1 << 30),
            "33554432",
            "The heap that a compaction uses for keys. Those that do not fit go through a scratch file.");
    public static final Setting<Long> LOG_CLEANER_IO_MAX_BYTES_PER_SECOND = CATALOG.declare(
            "log.cleaner.io.max.bytes.per.second",
            longs(1024, Long.MAX_VALUE),
            "1073741824",
            "The fastest that compaction reads and writes, both together.");
    public static final Setting<Long> LOG_REDO_BYTES = CATALOG.declare(
            "log.redo.bytes",
            longs(0, 1L << 36),
            "268435456",
            "The most disk space for the redo log, through which small writes to many partitions share one sync."
                    + " With 0, each partition is synced by itself.");
    public static final Setting<Long> LOG_SCRUB_INTERVAL_MS = CATALOG.declare(
            "log.scrub.interval.ms",
            longs(1, MAX_INTERVAL_MILLIS),
            "604800000",
            "How often the node starts to read all its logs in the background, to find damage.");
    public static final Setting<Long> LOG_SCRUB_BYTES_PER_SECOND = CATALOG.declare(
            "log.scrub.bytes.per.second",
            longs(1024, 1L << 40),
            "8388608",
            "The fastest that the scrub reads, over all logs together.");
    public static final Setting<Long> DISK_RESERVE_BYTES = CATALOG.declare(
            "disk.reserve.bytes",
            longs(0, Long.MAX_VALUE),
            "268435456",
            "A leader refuses writes that would leave less than this free on its disk. A follower"
                    + " stops at half of it.");
    public static final Setting<Boolean> UNCLEAN_LEADER_ELECTION_ENABLE = CATALOG.declare(
            "unclean.leader.election.enable",
            booleans(),
            "false",
            "The default for a topic. The controller's value applies.");

    public static final Setting<Long> REPLICA_LAG_TIME_MAX_MS = CATALOG.declare(
            "replica.lag.time.max.ms",
            longs(100, 3_600_000),
            "30000",
            "A follower that answers but stays behind for this long leaves the ISR.");
    public static final Setting<Integer> REPLICA_FETCH_MAX_BYTES = CATALOG.declare(
            "replica.fetch.max.bytes",
            ints(1, Limits.MAX_BATCH_BYTES),
            "1048576",
            "The most that one replication frame carries for a partition. A larger batch travels alone.");
    public static final Setting<Long> BROKER_SESSION_TIMEOUT_MS = CATALOG.declare(
            "broker.session.timeout.ms",
            longs(1000, 600_000),
            "2000",
            "A node that is silent for this long counts as down. One whose port refuses connections"
                    + " does so at once.");
    public static final Setting<Boolean> AUTO_LEADER_REBALANCE_ENABLE = CATALOG.declare(
            "auto.leader.rebalance.enable",
            booleans(),
            "true",
            "Returns leadership to a partition's first replica once that is in sync again.");
    public static final Setting<Integer> LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS = CATALOG.declare(
            "leader.imbalance.check.interval.seconds",
            ints(1, 86_400),
            "30",
            "How often the controller looks for leadership to return.");
    public static final Setting<Long> PRODUCER_ID_EXPIRATION_MS = CATALOG.declare(
            "producer.id.expiration.ms",
            longs(1000, Long.MAX_VALUE),
            "86400000",
            "A partition forgets a producer that has not written for this long. Keep it far above"
                    + " `delivery.timeout.ms`.");
    public static final Setting<Integer> MAX_PRODUCERS_PER_PARTITION = CATALOG.declare(
            "max.producers.per.partition",
            ints(1, 100_000),
            "10000",
            "A partition that remembers this many producers refuses new ones.");
    public static final Setting<Long> METADATA_LOG_MAX_RECORD_BYTES_BETWEEN_SNAPSHOTS = CATALOG.declare(
            "metadata.log.max.record.bytes.between.snapshots",
            longs(1, 1L << 30),
            "20971520",
            "The metadata log is trimmed beneath a snapshot when it has grown by this much.");

    public static final Setting<Integer> OFFSETS_TOPIC_NUM_PARTITIONS = CATALOG.declare(
            "offsets.topic.num.partitions",
            ints(1, 1000),
            "16",
            "The partitions of `__groups`, each a coordinator. It counts only when the first group is used.");
    public static final Setting<Integer> OFFSETS_TOPIC_SEGMENT_BYTES = CATALOG.declare(
            "offsets.topic.segment.bytes",
            ints(1024, Integer.MAX_VALUE),
            "8388608",
            "The `segment.bytes` that `__groups` is created with. Small segments keep a takeover short.");
    public static final Setting<Integer> OFFSETS_RETENTION_MINUTES = CATALOG.declare(
            "offsets.retention.minutes",
            ints(1, Integer.MAX_VALUE),
            "10080",
            "An offset is deleted once it is this old, and its group has been empty for as long.");
    public static final Setting<Integer> OFFSET_METADATA_MAX_BYTES = CATALOG.declare(
            "offset.metadata.max.bytes",
            ints(0, Short.MAX_VALUE),
            "4096",
            "The longest note that goes with a committed offset.");
    public static final Setting<Integer> GROUP_INITIAL_REBALANCE_DELAY_MS = CATALOG.declare(
            "group.initial.rebalance.delay.ms",
            ints(0, 300_000),
            "0",
            "How long the first member of an empty group waits for others before it is given partitions.");
    public static final Setting<Integer> GROUP_MIN_SESSION_TIMEOUT_MS = CATALOG.declare(
            "group.min.session.timeout.ms",
            ints(100, Integer.MAX_VALUE),
            "1000",
            "The lowest `session.timeout.ms` that a consumer may have.");
    public static final Setting<Integer> GROUP_MAX_SESSION_TIMEOUT_MS = CATALOG.declare(
            "group.max.session.timeout.ms",
            ints(100, Integer.MAX_VALUE),
            "1800000",
            "The highest `session.timeout.ms` that a consumer may have.");
    public static final Setting<Integer> GROUP_CONSUMER_SESSION_TIMEOUT_MS = CATALOG.declare(
            "group.consumer.session.timeout.ms",
            ints(1000, Integer.MAX_VALUE),
            "45000",
            "The session timeout of Kafka consumers with `group.protocol=consumer`.");
    public static final Setting<Integer> GROUP_CONSUMER_HEARTBEAT_INTERVAL_MS = CATALOG.declare(
            "group.consumer.heartbeat.interval.ms",
            ints(10, Integer.MAX_VALUE),
            "5000",
            "How often those consumers send heartbeats, and so how soon they hear of a rebalance. A third of their"
                    + " session timeout is used if that is less.");
    public static final Setting<Integer> GROUP_MAX_SIZE =
            CATALOG.declare("group.max.size", ints(1, 10_000), "1000", "The most members of one group.");
    public static final Setting<Long> GROUP_COORDINATOR_MAX_BYTES = CATALOG.declare(
            "group.coordinator.max.bytes",
            longs(1024, 1L << 30),
            "4194304",
            "The memory for the groups of one partition of `__groups`. An offset takes about 200 bytes. When it is"
                    + " used up, new groups, members and offsets are refused.");
    public static final Setting<Integer> TRANSACTION_STATE_LOG_NUM_PARTITIONS = CATALOG.declare(
            "transaction.state.log.num.partitions",
            ints(1, 1000),
            "16",
            "The partitions of `__transactions`, each a coordinator. It counts only when the first transactional id is"
                    + " used.");
    public static final Setting<Integer> TRANSACTION_STATE_LOG_SEGMENT_BYTES = CATALOG.declare(
            "transaction.state.log.segment.bytes",
            ints(1024, Integer.MAX_VALUE),
            "8388608",
            "The `segment.bytes` that `__transactions` is created with.");
    public static final Setting<Integer> TRANSACTION_MAX_TIMEOUT_MS = CATALOG.declare(
            "transaction.max.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "900000",
            "The highest `transaction.timeout.ms` that a producer may have.");
    public static final Setting<Long> TRANSACTIONAL_ID_EXPIRATION_MS = CATALOG.declare(
            "transactional.id.expiration.ms",
            longs(1000, Long.MAX_VALUE),
            "604800000",
            "A transactional id is forgotten after this long without a transaction. A coordinator that is half full"
                    + " forgets the longest idle sooner, after `transaction.max.timeout.ms`.");
    public static final Setting<Long> TRANSACTION_COORDINATOR_MAX_BYTES = CATALOG.declare(
            "transaction.coordinator.max.bytes",
            longs(1024, 1L << 30),
            "2097152",
            "The memory for the transactional ids of one partition of `__transactions`. An id takes about 600 bytes."
                    + " When it is used up, new ids are refused.");

    public static final Setting<Integer> NUM_NETWORK_THREADS = CATALOG.declare(
            "num.network.threads",
            ints(1, 64),
            null,
            "The data loops, which serve clients and own the partitions. By default one for every"
                    + " four processors.");
    public static final Setting<Integer> NUM_IO_THREADS =
            CATALOG.declare("num.io.threads", ints(1, 256), "8", "The threads that read, write and sync logs.");
    public static final Setting<Long> QUEUED_MAX_REQUEST_BYTES = CATALOG.declare(
            "queued.max.request.bytes",
            longs(1 << 16, 1L << 40),
            "33554432",
            "The node stops reading from producers while this much of theirs awaits its outcome.");
    public static final Setting<Integer> MAX_CONNECTIONS = CATALOG.declare(
            "max.connections",
            ints(1, 1_000_000),
            "2000",
            "The most gRPC calls and streams open at once, and the most Kafka connections. More are refused, and their"
                    + " clients try again.");
    public static final Setting<Integer> SOCKET_REQUEST_MAX_BYTES = CATALOG.declare(
            "socket.request.max.bytes",
            ints(1 << 10, 100 << 20),
            "16777216",
            "The largest request of a Kafka client. A larger one closes its connection.");
    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = CATALOG.declare(
            "connections.max.idle.ms",
            longs(1000, MAX_INTERVAL_MILLIS),
            "600000",
            "A Kafka connection is closed after this long with no request.");

    static {
        CATALOG.including(ClusterSettings.CATALOG)
                .including(TlsSettings.OF_NODES)
                .including(TlsSettings.FILES)
                .including(AccessSettings.CATALOG)
                .including(SaslSettings.KERBEROS);
    }

    private NodeSettings() {}
}
