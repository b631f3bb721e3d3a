package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Acl;
import io.keelson.client.Admin;
import io.keelson.client.ChangeResult;
import io.keelson.client.ClusterDescription;
import io.keelson.client.DeletedTopic;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupSeek;
import io.keelson.client.HangingTransaction;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetChange;
import io.keelson.client.Quota;
import io.keelson.client.QuotaHolder;
import io.keelson.client.Reason;
import io.keelson.client.SegmentDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionDescription;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.UserDescription;
import io.keelson.client.admin.AdminCore;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.Id;
import io.keelson.proto.v1.ListDeletedTopicsRequest;
import io.keelson.proto.v1.ListDeletedTopicsResponse;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.settings.Settings;
import io.keelson.wire.Route;
import io.keelson.wire.grpc.Dialling;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@link Admin} that applications get. */
public final class ThreadedAdmin extends ThreadedClusterAdmin {
    private final ClientThreads threads;
    private final AdminCore core;
    private final AdminSteps steps;
    private final GroupAdmin groups;
    private final TransactionAdmin transactions;
    private final SecurityAdmin security;

    public ThreadedAdmin(Settings settings, @Nullable TroubleListener listener) {
        this(settings, listener, Optional.empty());
    }

    ThreadedAdmin(Settings settings, @Nullable TroubleListener listener, Optional<Dialling> lent) {
        this.threads = new ClientThreads("admin", settings, listener, lent);
        this.core = new AdminCore(threads.session());
        this.steps = new AdminSteps(threads, core);
        this.groups = new GroupAdmin(steps);
        this.transactions = new TransactionAdmin(steps, groups);
        this.security = new SecurityAdmin(steps);
    }

    @Override
    AdminSteps steps() {
        return steps;
    }

    @Override
    public ChangeResult createTopic(NewTopic topic) {
        requireNonNull(topic, "topic");
        return steps.change(reply -> core.createTopic(topic, reply));
    }

    @Override
    public ChangeResult alterTopic(TopicChange change) {
        requireNonNull(change, "change");
        return steps.change(reply -> core.alterTopic(change, reply));
    }

    @Override
    public ChangeResult deleteTopic(String name) {
        requireNonNull(name, "name");
        return steps.change(reply -> core.deleteTopic(name, reply));
    }

    @Override
    public List<DeletedTopic> listDeletedTopics() {
        return steps
                .look(
                        Route.LIST_DELETED_TOPICS,
                        ListDeletedTopicsRequest.getDefaultInstance(),
                        ListDeletedTopicsResponse::getFailure)
                .getTopicsList()
                .stream()
                .map(topic -> new DeletedTopic(
                        topic.getName(),
                        TopicId.from(topic.getId()).toString(),
                        topic.getPartitions(),
                        Instant.ofEpochMilli(topic.getDeletedAtMillis())))
                .toList();
    }

    @Override
    public ChangeResult undeleteTopic(DeletedTopic topic) {
        return steps.alter(
                Route.UNDELETE_TOPIC,
                UndeleteTopicRequest.newBuilder()
                        .setName(topic.name())
                        .setId(idOf(topic))
                        .build());
    }

    @Override
    public void purgeDeletedTopics(String name) {
        for (DeletedTopic topic : AdminSteps.preparing(this::listDeletedTopics)) {
            if (topic.name().equals(name)) {
                steps.alter(
                        Route.DELETE_TOPIC,
                        DeleteTopicRequest.newBuilder()
                                .setName(name)
                                .setId(idOf(topic))
                                .setPurge(true)
                                .build());
            }
        }
    }

    @Override
    public ChangeResult electUncleanLeader(TopicPartition partition) {
        requireNonNull(partition, "partition");
        return steps.change(reply -> core.electUncleanLeader(partition, reply));
    }

    @Override
    public Map<TopicPartition, Long> trim(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> copy = Map.copyOf(offsets);
        return steps.change(reply -> core.trim(copy, reply));
    }

    @Override
    public List<StorageDescription> compact(Collection<TopicPartition> partitions) {
        List<TopicPartition> copy = List.copyOf(partitions);
        return steps.change(reply -> core.compact(copy, reply));
    }

    @Override
    public List<StorageDescription> describeStorage(Collection<TopicPartition> partitions) {
        List<TopicPartition> copy = List.copyOf(partitions);
        return threads.await(reply -> core.describeStorage(copy, reply));
    }

    @Override
    public List<SegmentDescription> describeSegments(TopicPartition partition) {
        return steps.segments(requireNonNull(partition, "partition"));
    }

    @Override
    public List<String> listTopics() {
        return describeAllTopics(List.of()).stream()
                .filter(topic -> !topic.isInternal())
                .map(TopicDescription::name)
                .toList();
    }

    @Override
    public List<TopicDescription> describeTopics(Collection<String> names) {
        List<String> copy = List.copyOf(names);
        return threads.await(reply -> core.describeTopics(copy, reply));
    }

    @Override
    public List<TopicDescription> describeAllTopics() {
        return threads.await(core::describeAllTopics);
    }

    @Override
    public List<TopicDescription> describeAllTopics(Collection<String> settings) {
        List<String> copy = List.copyOf(settings);
        return threads.await(reply -> core.describeAllTopicsWith(copy, reply));
    }

    @Override
    public ClusterDescription describeCluster() {
        return threads.await(core::describeCluster);
    }

    @Override
    public List<GroupListing> listGroups() {
        return groups.list();
    }

    @Override
    public GroupDescription describeGroup(String groupId) {
        return groups.describe(requireNonNull(groupId, "groupId"));
    }

    @Override
    public List<GroupDescription> describeGroups(Collection<String> groupIds) {
        return groups.describe(List.copyOf(groupIds));
    }

    @Override
    public List<OffsetChange> seekGroup(GroupSeek seek) {
        return new GroupSeeker(steps, groups, requireNonNull(seek, "seek")).run();
    }

    @Override
    public void deleteGroup(String groupId) {
        groups.delete(requireNonNull(groupId, "groupId"));
    }

    @Override
    public List<TransactionDescription> listTransactions() {
        return transactions.list();
    }

    @Override
    public TransactionDescription describeTransaction(String transactionalId) {
        return transactions.describe(requireNonNull(transactionalId, "transactionalId"));
    }

    @Override
    public boolean abortTransaction(TransactionDescription transaction) {
        return transactions.abort(transaction);
    }

    @Override
    public List<HangingTransaction> listHangingTransactions() {
        return transactions.listHanging();
    }

    @Override
    public void abortHangingTransaction(HangingTransaction transaction) {
        transactions.abort(transaction);
    }

    @Override
    public ChangeResult setPassword(String user, String password) {
        return security.setPassword(user, password);
    }

    @Override
    public ChangeResult deleteUser(String user) {
        return security.deleteUser(user);
    }

    @Override
    public List<UserDescription> listUsers() {
        return security.listUsers();
    }

    @Override
    public ChangeResult addAcls(Collection<Acl> acls) {
        return security.alterAcls(acls, List.of());
    }

    @Override
    public ChangeResult removeAcls(Collection<Acl> acls) {
        return security.alterAcls(List.of(), acls);
    }

    @Override
    public List<Acl> listAcls() {
        return security.listAcls();
    }

    @Override
    public ChangeResult setQuota(Quota quota) {
        return security.alterQuota(quota.holder(), quota.limits(), List.of());
    }

    @Override
    public ChangeResult removeQuota(QuotaHolder holder, Collection<String> limits) {
        return security.alterQuota(holder, Map.of(), limits);
    }

    @Override
    public List<Quota> listQuotas() {
        return security.listQuotas();
    }

    @Override
    public void close() {
        threads.close(new Trouble(Reason.CLOSED, "The admin client is closed."));
    }

    private static Id idOf(DeletedTopic topic) {
        return TopicId.parse(topic.id())
                .orElseThrow(() -> new NotWrittenException(
                        Reason.INVALID_REQUEST, "That is not a topic's id. Take one from listDeletedTopics."))
                .toProto();
    }
}
