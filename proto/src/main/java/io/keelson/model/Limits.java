package io.keelson.model;

/** The sizes and counts that no setting raises. */
public final class Limits {
    public static final int MAX_TOPIC_NAME_CHARS = 249;
    public static final int MAX_PARTITIONS_PER_TOPIC = 10_000;
    public static final int MAX_PARTITIONS_PER_CLUSTER = 100_000;

    /** Of one partition. It bounds the size of the partition's record in the metadata. */
    public static final int MAX_REPLICAS = 15;

    /** The most partitions that are moving at once. */
    public static final int MAX_MOVES = 10_000;

    public static final int MAX_VOTERS = 7;

    /** The most that {@code max.message.bytes} can be. */
    public static final int MAX_BATCH_BYTES = 8 << 20;

    /** The most that a batch's records may take once decompressed. */
    public static final int MAX_INFLATED_BYTES = 16 << 20;

    /** The largest batch in a log. Compaction may have to store some of a compressed batch's records as they are. */
    public static final int MAX_STORED_BATCH_BYTES = MAX_INFLATED_BYTES + (1 << 10);

    /** The largest message from a client: the largest batch and its envelope. */
    public static final int MAX_REQUEST_BYTES = MAX_BATCH_BYTES + (64 << 10);

    /** The largest message from a node, to a client or to a peer. */
    public static final int MAX_NODE_MESSAGE_BYTES = 64 << 20;

    /** How many of a producer's batches a partition remembers, and so how many may be in flight to it. */
    public static final int MAX_BATCHES_IN_FLIGHT = 32;

    /** The longest description of a damaged log that the metadata holds. */
    public static final int MAX_DAMAGE_CHARS = 600;

    /** The longest group, member id, instance id, client id or transactional id. */
    public static final int MAX_ID_CHARS = 255;

    /** The most partitions that one transaction writes to, or that one request names to a coordinator. */
    public static final int MAX_COORDINATED_PARTITIONS = 10_000;

    /** The most partitions of each topic in a group whose members keep state. */
    public static final int MAX_STATEFUL_PARTITIONS = 1024;

    /** The most members, beside its owner, that keep a copy of a partition's state. */
    public static final int MAX_STANDBYS = 8;

    /** The largest request to a coordinator. */
    public static final int MAX_COORDINATOR_REQUEST_BYTES = 1 << 20;

    /** The longest that a coordinator holds the answer to a heartbeat. */
    public static final int MAX_HEARTBEAT_WAIT_MILLIS = 10_000;

    /** The longest principal. A certificate's subject can be long. */
    public static final int MAX_PRINCIPAL_CHARS = 512;

    /** The most users, ACLs or quotas that one request changes. */
    public static final int MAX_SECURITY_CHANGES = 1000;

    public static final int MAX_USERS = 10_000;
    public static final int MAX_ACLS = 50_000;
    public static final int MAX_QUOTAS = 10_000;

    /** The largest message of a login. A Kerberos ticket can take 48 KB. */
    public static final int MAX_LOGIN_BYTES = 64 << 10;

    private Limits() {}
}
