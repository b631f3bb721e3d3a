package io.keelson.coordinator.group;

import com.codahale.metrics.Meter;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.OffsetRecord;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.GroupKind;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.settings.NodeSettings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of groups' offsets: who may commit them, who may read them, and when they go. */
final class Offsets {
    /** Kafka's tools expect to find a group that has just been left, even one that never committed. */
    private static final long LINGER_MILLIS = 60_000;

    private final GroupTable table;
    private final Journal journal;
    private final Clocks clocks;
    private final CoordinatorHost host;
    private final long retentionMillis;
    private final Meter commits;

    Offsets(GroupTable table, Journal journal, Surroundings around) {
        this.table = table;
        this.journal = journal;
        this.clocks = around.clocks();
        this.host = around.host();
        this.retentionMillis = around.settings().get(NodeSettings.OFFSETS_RETENTION_MINUTES) * 60_000L;
        this.commits = around.metrics().meter("coordinator.group.commits");
    }

    /** With a transaction, this requires that the partition is enlisted in it, and has not had its verdict. */
    void commit(CommitOffsetsRequest request, long serial) {
        Group known = table.orBlank(request.getGroup());
        Map<PartitionId, OffsetRecord> records = recordsOf(known, request);
        if (request.hasTransaction()) {
            storePending(known, records, request.getTransaction(), serial, request.getDryRun());
        } else {
            store(known, records, request.getDryRun());
            // A member's own transaction goes on beside its commits. One that named no member is overtaken.
            dropPending(
                    known,
                    (partition, pending) ->
                            !request.getDryRun() && records.containsKey(partition) && pending.getGrantEpoch() == 0);
        }
    }

    /** Stores those that no later commit has overtaken. */
    void store(Group known, Map<PartitionId, OffsetRecord> records, boolean isDryRun) {
        records.entrySet().removeIf(next -> isLater(known.offsets.get(next.getKey()), next.getValue()));
        table.requireRoom(known.name, growthOf(records, known.offsets::get));
        if (!isDryRun && !records.isEmpty()) {
            Group group = table.establish(known.name);
            records.forEach((partition, record) -> table.putOffset(group, partition, record));
            commits.mark();
        }
    }

    /** The same, until the transaction's verdict. */
    void storePending(
            Group known,
            Map<PartitionId, OffsetRecord> records,
            TransactionRef transaction,
            long serial,
            boolean isDryRun) {
        Function<PartitionId, Group.Pending> pending =
                partition -> new Group.Pending(transaction.getProducerId(), transaction.getProducerEpoch(), partition);
        Function<PartitionId, @Nullable OffsetRecord> former = partition -> known.pending.get(pending.apply(partition));
        records.entrySet().removeIf(next -> isLater(former.apply(next.getKey()), next.getValue()));
        table.requireRoom(known.name, growthOf(records, known.offsets::get));
        table.requirePendingRoom(growthOf(records, former));
        if (!isDryRun && !records.isEmpty()) {
            Group group = table.establish(known.name);
            long order = 1
                    + group.pending.values().stream()
                            .mapToLong(OffsetRecord::getOrder)
                            .max()
                            .orElse(0);
            records.forEach((partition, record) -> table.putPending(
                    group,
                    pending.apply(partition),
                    record.toBuilder().setSerial(serial).setOrder(order).build()));
            commits.mark();
        }
    }

    void dropPending(Group group, BiPredicate<PartitionId, OffsetRecord> goes) {
        group.pending.entrySet().stream()
                .filter(pending -> goes.test(pending.getKey().partition(), pending.getValue()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(pending -> table.putPending(group, pending, null));
    }

    OffsetRecord.Builder recordOf(CommittedOffset offset) {
        OffsetRecord.Builder record = OffsetRecord.newBuilder()
                .setOffset(offset.getOffset())
                .setMetadata(offset.getMetadata())
                .setCommitTimeMillis(clocks.stampMillis());
        return offset.hasLeaderEpoch() ? record.setLeaderEpoch(offset.getLeaderEpoch()) : record;
    }

    /** Kafka's clients may commit a negative offset, which they take for none. */
    static boolean isPosition(OffsetRecord record) {
        return record.getOffset() >= 0;
    }

    RefusedException notOwned(String group, PartitionId partition) {
        return Replies.refuse(
                ErrorCode.PARTITION_NOT_OWNED,
                "This member of group %s does not own %s, or has lost it since. Nothing was committed. Commit only"
                        + " partitions that are assigned to it.",
                UserText.quote(group),
                host.topics().nameOf(partition));
    }

    static RefusedException notEmpty(Group group) {
        return Replies.refuse(
                ErrorCode.GROUP_NOT_EMPTY,
                "Group %s is live, with %d member%s. Stop its consumers first. One that was killed stays until"
                        + " its session.timeout.ms has passed.",
                UserText.quote(group.name),
                group.size(),
                group.size() == 1 ? "" : "s");
    }

    /** Present if the transaction holds offsets here. */
    OptionalLong pendingSerialOf(TransactionRef transaction) {
        return table.withPending().stream()
                .flatMap(group -> group.pending.entrySet().stream())
                .filter(pending -> pending.getKey().isOf(transaction.getProducerId(), transaction.getProducerEpoch()))
                .mapToLong(pending -> pending.getValue().getSerial())
                .findFirst();
    }

    /**
     * Whether a verdict ends the transaction of its producer and epoch that has this serial, and not an earlier one.
     */
    static boolean reaches(Verdict verdict, long serial) {
        return verdict.getSerial() == 0 || verdict.getSerial() >= serial;
    }

    void resolve(Verdict verdict) {
        journal.proveLeadership();
        for (Group group : table.withPending()) {
            Map<PartitionId, Long> orders = new HashMap<>();
            new LinkedHashMap<>(group.pending).forEach((pending, record) -> {
                if (pending.isOf(verdict.getProducerId(), verdict.getProducerEpoch())
                        && reaches(verdict, record.getSerial())) {
                    if (verdict.getCommit()) {
                        takeEffect(group, pending.partition(), record);
                        orders.put(pending.partition(), record.getOrder());
                    }
                    table.putPending(group, pending, null);
                }
            });
            // The commit that was written last wins, whichever transaction ends last.
            dropPending(group, (partition, other) -> other.getOrder() < orders.getOrDefault(partition, 0L));
        }
    }

    /** A reader acts on these for good, so they come with proof that no later coordinator has others. */
    FetchOffsetsResponse fetch(FetchOffsetsRequest request) {
        Group group = table.orBlank(request.getGroup());
        Set<PartitionId> partitions = new LinkedHashSet<>();
        request.getPartitionsList().forEach(partition -> partitions.add(PartitionId.from(partition)));
        requireNonePending(group, partitions::contains);
        journal.proveLeadership();
        Map<TopicId, Integer> firstAdded = new HashMap<>();
        group.record()
                .getTopicsList()
                .forEach(topic -> firstAdded.put(TopicId.from(topic.getId()), topic.getFirstAddedPartition()));
        FetchOffsetsResponse.Builder response = FetchOffsetsResponse.newBuilder();
        for (PartitionId partition : partitions) {
            OffsetRecord record = group.offsets.get(partition);
            if (record != null && isPosition(record)) {
                response.addOffsets(describe(partition, record));
            } else if (partition.index() >= firstAdded.getOrDefault(partition.topic(), Integer.MAX_VALUE)) {
                response.addAddedUnderGroup(partition.toProto());
            }
        }
        return response.build();
    }

    CommittedOffset describe(PartitionId partition, OffsetRecord record) {
        CommittedOffset.Builder offset = CommittedOffset.newBuilder()
                .setPartition(partition.toProto())
                .setTopic(host.topics().nameOf(partition.topic()))
                .setOffset(record.getOffset())
                .setMetadata(record.getMetadata())
                .setCommitTimeMillis(record.getCommitTimeMillis());
        if (record.hasLeaderEpoch()) {
            offset.setLeaderEpoch(record.getLeaderEpoch());
        }
        return offset.build();
    }

    void deleteGroup(Group group) {
        requireEmpty(group);
        requireNonePending(group, partition -> true);
        List.copyOf(group.offsets.keySet()).forEach(partition -> table.putOffset(group, partition, null));
        table.put(group, null);
    }

    /** Deletes the offsets of deleted topics, those of groups that have long been empty, and groups with nothing. */
    void expire() {
        for (Group group : table.all()) {
            long emptyMillis = clocks.millisSince(group.record().getLeftMillis());
            boolean isAbandoned = group.size() == 0 && group.pending.isEmpty() && emptyMillis > retentionMillis;
            List<PartitionId> expired = group.offsets.entrySet().stream()
                    .filter(offset -> host.topics().isDeleted(offset.getKey().topic())
                            || (isAbandoned
                                    && clocks.millisSince(offset.getValue().getCommitTimeMillis()) > retentionMillis))
                    .map(Map.Entry::getKey)
                    .toList();
            expired.forEach(partition -> table.putOffset(group, partition, null));
            if (group.holdsNothing() && (group.kind() != GroupKind.CLASSIC || emptyMillis > LINGER_MILLIS)) {
                table.put(group, null);
            }
        }
    }

    /** A producer numbers its commits apart from the member's own, which must go on from where they were. */
    private void takeEffect(Group group, PartitionId partition, OffsetRecord pending) {
        OffsetRecord stored = group.offsets.getOrDefault(partition, OffsetRecord.getDefaultInstance());
        boolean laterOwnerHasCommitted =
                pending.getGrantEpoch() != 0 && stored.getGrantEpoch() > pending.getGrantEpoch();
        if (!laterOwnerHasCommitted) {
            long sequence = stored.getGrantEpoch() == pending.getGrantEpoch() ? stored.getSequence() : 0;
            table.putOffset(
                    group,
                    partition,
                    pending.toBuilder()
                            .clearSerial()
                            .clearOrder()
                            .setSequence(sequence)
                            .setCommitter(stored.getCommitter())
                            .build());
        }
    }

    private Map<PartitionId, OffsetRecord> recordsOf(Group group, CommitOffsetsRequest request) {
        Member member = group.members.get(request.getMemberId());
        if (request.getMemberId().isEmpty()) {
            requireEmpty(group);
        } else if (member == null || member.isAway()) {
            throw Roster.unknownMember(group.name);
        }
        Map<PartitionId, OffsetRecord> records = new LinkedHashMap<>();
        for (CommittedOffset offset : request.getOffsetsList()) {
            PartitionId partition = PartitionId.from(offset.getPartition());
            OffsetRecord.Builder record = recordOf(offset);
            if (member == null) {
                requireExists(partition);
                record.setCommitter(request.getCommitter());
            } else {
                record.setGrantEpoch(grantEpochOf(member, partition, request));
            }
            if (member != null || request.hasTransaction() || request.getCommitter() != 0) {
                record.setSequence(request.getSequence());
            }
            records.put(partition, record.build());
        }
        if (member == null && !request.hasTransaction()) {
            requireNonePending(group, records::containsKey);
        }
        return records;
    }

    private int grantEpochOf(Member member, PartitionId partition, CommitOffsetsRequest request) {
        Grants.Term term = member.grants().terms().get(partition);
        if (term == null || term.epoch() > request.getMemberEpoch()) {
            throw notOwned(request.getGroup(), partition);
        }
        return term.epoch();
    }

    private static long growthOf(
            Map<PartitionId, OffsetRecord> records, Function<PartitionId, @Nullable OffsetRecord> former) {
        return records.entrySet().stream()
                .mapToLong(
                        next -> GroupTable.weightOf(next.getValue()) - GroupTable.weightOf(former.apply(next.getKey())))
                .sum();
    }

    private static boolean isLater(@Nullable OffsetRecord stored, OffsetRecord next) {
        return stored != null
                && stored.getGrantEpoch() == next.getGrantEpoch()
                && stored.getCommitter() == next.getCommitter()
                && stored.getSequence() > next.getSequence();
    }

    private void requireExists(PartitionId partition) {
        if (host.topics().isDeleted(partition.topic()) || host.topics().isTrashed(partition.topic())) {
            throw Replies.refuse(
                    ErrorCode.UNKNOWN_TOPIC,
                    "The topic of partition %s has been deleted. Nothing was committed.",
                    partition);
        }
        if (!host.topics().has(partition)) {
            throw new RefusedException(Replies.unavailable("It knows of no partition " + partition + "."));
        }
    }

    private static void requireEmpty(Group group) {
        if (group.size() > 0) {
            throw notEmpty(group);
        }
    }

    private void requireNonePending(Group group, Predicate<PartitionId> matters) {
        for (Group.Pending pending : group.pending.keySet()) {
            if (matters.test(pending.partition())) {
                throw Replies.refuse(
                        ErrorCode.OFFSETS_PENDING,
                        "A transaction of producer %d holds an offset of %s for %s. It ends within its"
                                + " transaction.timeout.ms; see `keelson transaction list`.",
                        pending.producerId(),
                        host.topics().nameOf(pending.partition()),
                        group);
            }
        }
    }
}
