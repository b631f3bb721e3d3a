package io.keelson.client;

/** Why something failed, for programs. Later versions add reasons, so give a switch a default. */
public enum Reason {
    /** No node answers. Check the addresses, and that the cluster is running. */
    UNREACHABLE,
    /** No node and this client agree on TLS, or trust each other. The message says why. */
    TLS_FAILED,
    /** The nodes do not accept this client's credentials, or need some. The message says why. */
    LOGIN_FAILED,
    /** The client's principal lacks the right that the message names. Ask an administrator for it. */
    NOT_AUTHORIZED,
    /** No user has the name. */
    UNKNOWN_USER,
    /** The nodes at the known addresses now belong to another cluster. Make a new client if that is intended. */
    WRONG_CLUSTER,
    /** Most of the controllers are down or cut off. Try again when they are back. */
    NO_QUORUM,
    /** The partition has no leader in reach. Start the replicas that the message names. */
    NO_LEADER,
    /** Fewer than {@code min.insync.replicas} replicas are in sync. Start the others. */
    NOT_ENOUGH_REPLICAS,
    /** A node is starting, stopping, out of disk or at one of its limits. Try again later. */
    UNAVAILABLE,
    /** Time ran out, and nothing more is known of the cause. */
    TIMED_OUT,
    /** Sends have filled {@code buffer.memory}. Slow down, or raise {@code max.block.ms}. */
    BUFFER_FULL,
    /** No topic has the name. Create it, or correct the name. */
    UNKNOWN_TOPIC,
    /** The topic has no such partition. */
    UNKNOWN_PARTITION,
    /** The topic was deleted while in use. A new topic of the same name has none of its records. */
    TOPIC_DELETED,
    /** A topic of that name exists already. */
    TOPIC_EXISTS,
    /** No topic can have that name. */
    INVALID_TOPIC_NAME,
    /** A setting is unknown, or its value is not allowed. */
    INVALID_SETTING,
    /** The cluster will not do what was asked, such as to place more replicas than it has nodes. */
    INVALID_REQUEST,
    /** It would cost the quorum or a partition's minimum of replicas, or the topic is protected. */
    UNSAFE_CHANGE,
    /** The cluster has no node of that id. */
    UNKNOWN_NODE,
    /** The topic's {@code cleanup.policy} does not allow it. */
    WRONG_CLEANUP_POLICY,
    /** The record is too large for the topic, or for {@code buffer.memory}. */
    RECORD_TOO_LARGE,
    /** A batch does not match its checksum, or is malformed. */
    CORRUPT_DATA,
    /** A serializer or a deserializer threw. */
    SERIALIZATION,
    /** The partition has seen a later incarnation of this producer, or another has taken its transactional id. */
    PRODUCER_FENCED,
    /** The transactional id has never been used, or has expired. Make a new producer. */
    UNKNOWN_TRANSACTIONAL_ID,
    /** The transaction timed out, or an operator aborted it. Abort it, and begin another. */
    TRANSACTION_ENDED,
    /** Only Keelson itself may do that to one of its own topics. */
    INTERNAL_TOPIC,
    /** The coordinator of the group or the transaction is moving, loading or out of reach. Try again later. */
    COORDINATOR_UNAVAILABLE,
    /** The coordinator holds as many groups, members, offsets or transactional ids as it may. */
    COORDINATOR_FULL,
    /** No group has the name. */
    UNKNOWN_GROUP,
    /** That takes a group with no members. Stop its consumers first. */
    GROUP_NOT_EMPTY,
    /** The group's members are Kafka clients that speak the classic protocol. Stop them, or use another group. */
    INCONSISTENT_PROTOCOL,
    /** The consumer has left its group or was removed, and owns nothing. Poll to join again. */
    UNKNOWN_MEMBER,
    /** The consumer does not own the partition, or has lost it since. Its next owner reads the records again. */
    PARTITION_NOT_OWNED,
    /** Another running consumer has the same {@code group.instance.id}. */
    INSTANCE_ID_IN_USE,
    /** A transaction that has yet to end holds offsets of the group. Try again later. */
    OFFSETS_PENDING,
    /** The partition has no position, and {@code auto.offset.reset} is none. Seek. */
    NO_POSITION,
    /** A position is outside the log and {@code auto.offset.reset} is none, so seek; or a trim is past its end. */
    OFFSET_OUT_OF_RANGE,
    /** Compaction removed tombstones before this consumer reached them. Rebuild any table from the beginning. */
    TOMBSTONES_MISSED,
    /** An unclean election replaced records that this client had seen or written. */
    LOG_DIVERGED,
    /** The local files of a state store or a table cannot be used. The message names them. */
    LOCAL_FILES,
    /** {@link Consumer#wakeup} was called. */
    WOKEN,
    /** The thread was interrupted while it waited. Its interrupt flag is set again. */
    INTERRUPTED,
    /** The client is closed. */
    CLOSED,
    /** A bug in Keelson, or an error that is newer than this SDK. The message says more. */
    INTERNAL
}
