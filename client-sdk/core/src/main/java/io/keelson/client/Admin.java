package io.keelson.client;

import io.keelson.settings.ClientSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * Administers topics, groups, transactions, users, ACLs and quotas, and runs the cluster. Any thread may call it.
 *
 * <p>Each method waits for its answer, trying other nodes as needed, for at most {@code default.api.timeout.ms} at each
 * step. It gives up within a few seconds if the cluster has never answered, or has no quorum for a change. A change
 * that fails throws {@link NotWrittenException} or {@link OutcomeUnknownException}, and a look
 * {@link KeelsonException}. A look reflects every change that was acknowledged before it, unless there is no quorum.
 *
 * <p>Later versions add methods, so do not implement this interface.
 */
public interface Admin extends ClusterAdmin, AutoCloseable {
    /** Begins a client for the cluster at {@code host:port,...}. */
    static AdminBuilder builder(String bootstrapServers) {
        return new AdminBuilder().set(ClientSettings.BOOTSTRAP_SERVERS, bootstrapServers);
    }

    /** Starts a client from settings under Kafka's names. */
    static Admin create(Properties settings) {
        return new AdminBuilder().setAll(settings).build();
    }

    /** Creates a topic. {@link Reason#TOPIC_EXISTS} means that another call made it, and never a retry of this one. */
    ChangeResult createTopic(NewTopic topic);

    /** Adds partitions to a topic, or changes its settings. Show the warnings to whoever asked. */
    ChangeResult alterTopic(TopicChange change);

    /**
     * Deletes a topic. Its records stay on disk for {@code topic.delete.grace.ms}, unless their space is needed. A
     * retry never deletes a newer topic of the same name.
     */
    ChangeResult deleteTopic(String name);

    /** Lists the topics that can still be brought back, oldest first. */
    List<DeletedTopic> listDeletedTopics();

    /**
     * Brings a topic back with its records, settings and offsets. A new topic of its name throws
     * {@link Reason#TOPIC_EXISTS}.
     */
    ChangeResult undeleteTopic(DeletedTopic topic);

    /** Deletes, for good and at once, every topic of this name that could still be brought back. */
    void purgeDeletedTopics(String name);

    /** The names of all topics but Keelson's own, sorted. */
    List<String> listTopics();

    /** Describes one topic, or throws {@link Reason#UNKNOWN_TOPIC}. */
    default TopicDescription describeTopic(String name) {
        return describeTopics(List.of(name)).get(0);
    }

    /** Describes the topics in the order given, or throws {@link Reason#UNKNOWN_TOPIC} if any is missing. */
    List<TopicDescription> describeTopics(Collection<String> names);

    /** Describes every topic, Keelson's own too, sorted by name. */
    List<TopicDescription> describeAllTopics();

    /** The same with only these of their settings, which is far cheaper where there are thousands of topics. */
    List<TopicDescription> describeAllTopics(Collection<String> settings);

    /** Describes the nodes and the quorum. This works with no quorum too. */
    ClusterDescription describeCluster();

    /**
     * Gives a leader to a partition that has none, without waiting for the replicas that are down. Acknowledged records
     * may be lost, so use it only when those replicas will not return.
     */
    ChangeResult electUncleanLeader(TopicPartition partition);

    /**
     * Deletes each partition's records before its offset, for good, and returns where each log now starts. It returns
     * once every in-sync replica has the new start on its disk. A log that starts later already stays as it is, so
     * after an {@link OutcomeUnknownException}, when some partitions may have been trimmed, repeat the call.
     *
     * <p>An offset past the committed end throws {@link Reason#OFFSET_OUT_OF_RANGE}, and a topic whose
     * {@code cleanup.policy} lacks {@code delete} throws {@link Reason#WRONG_CLEANUP_POLICY}.
     */
    Map<TopicPartition, Long> trim(Map<TopicPartition, Long> offsets);

    /**
     * Has every replica compact all that is committed and older than {@code min.compaction.lag.ms}, whatever the dirty
     * ratio, and describes the partitions, sorted. It does not wait: give each {@code compactionTargetOffset} to
     * {@link StorageDescription#replicasYetToCompact} of later descriptions. A new leader does not know of the request,
     * so repeat it if the leader epoch changes.
     *
     * <p>A topic whose {@code cleanup.policy} lacks {@code compact} throws {@link Reason#WRONG_CLEANUP_POLICY}.
     */
    List<StorageDescription> compact(Collection<TopicPartition> partitions);

    /** Describes what the partitions' leaders hold, sorted. It fails if any partition stays without a leader. */
    List<StorageDescription> describeStorage(Collection<TopicPartition> partitions);

    /** Lists the segments that the partition's leader holds, in order. */
    List<SegmentDescription> describeSegments(TopicPartition partition);

    /** Lists every group, sorted. It fails if any coordinator stays out of reach. */
    List<GroupListing> listGroups();

    /** Describes a group's members and its lag in each partition, or throws {@link Reason#UNKNOWN_GROUP}. */
    GroupDescription describeGroup(String groupId);

    /** Describes several groups, more cheaply than one by one. It leaves out any that does not exist. */
    List<GroupDescription> describeGroups(Collection<String> groupIds);

    /**
     * Moves a group's offsets, all or none, and returns the moves, sorted. A group that has members throws
     * {@link Reason#GROUP_NOT_EMPTY}, in a dry run too.
     */
    List<OffsetChange> seekGroup(GroupSeek seek);

    /** Deletes a group and its offsets. One that has members throws {@link Reason#GROUP_NOT_EMPTY}. */
    void deleteGroup(String groupId);

    /** Lists every transactional id, sorted. It fails if any coordinator stays out of reach. */
    List<TransactionDescription> listTransactions();

    /** Describes a transactional id with its partitions, or throws {@link Reason#UNKNOWN_TRANSACTIONAL_ID}. */
    TransactionDescription describeTransaction(String transactionalId);

    /**
     * Aborts the very transaction that was described, and never a later one. Its producer can begin another. Returns
     * false if it was committed, had not begun, or is too long past for its outcome to be known.
     */
    boolean abortTransaction(TransactionDescription transaction);

    /**
     * Finds those that hang, among the 16 oldest open in each partition. It asks every leader and group, so is slow. It
     * throws {@link Reason#NOT_AUTHORIZED} if a suspect could belong to a transactional id that the caller may not
     * describe.
     */
    List<HangingTransaction> listHangingTransactions();

    /** Aborts it in its one partition, even if it was committed in others. One that does not hang is refused. */
    void abortHangingTransaction(HangingTransaction transaction);

    /**
     * Creates a user, or replaces its password, which never leaves this process. A new user has no rights until ACLs
     * name {@code User:} and its name. Connections that are open stay.
     */
    ChangeResult setPassword(String user, String password);

    /** Deletes a user and ends its connections, or throws {@link Reason#UNKNOWN_USER}. Its ACLs and quotas stay. */
    ChangeResult deleteUser(String user);

    /** Lists the users that have passwords, sorted. */
    List<UserDescription> listUsers();

    /** Adds all of them or none. Adding one that exists does nothing. */
    ChangeResult addAcls(Collection<Acl> acls);

    /**
     * Removes exactly these, as {@link #listAcls} gives them, and passes over any that does not exist. Open streams are
     * affected too.
     */
    ChangeResult removeAcls(Collection<Acl> acls);

    /** Lists every ACL, by principal. */
    List<Acl> listAcls();

    /** Sets these limits, and leaves the holder's others as they are. */
    ChangeResult setQuota(Quota quota);

    /** Lifts these limits of the holder. */
    ChangeResult removeQuota(QuotaHolder holder, Collection<String> limits);

    /** Lists every quota. */
    List<Quota> listQuotas();

    /** Stops the client's threads. A call that is waiting throws {@link Reason#CLOSED}. */
    @Override
    void close();
}
