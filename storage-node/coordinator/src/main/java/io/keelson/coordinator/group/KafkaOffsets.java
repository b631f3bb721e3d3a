package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.KafkaCommit;
import io.keelson.proto.peer.v1.KafkaCommitted;
import io.keelson.proto.peer.v1.KafkaFetch;
import io.keelson.proto.peer.v1.KafkaFetched;
import io.keelson.proto.peer.v1.OffsetDeletion;
import io.keelson.proto.peer.v1.OffsetRecord;
import io.keelson.proto.peer.v1.OffsetsDeleted;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.GroupKind;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.settings.NodeSettings;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Kafka's rules for who may commit, read and delete a group's offsets. Its methods are decisions. */
final class KafkaOffsets {
    private final GroupTable table;
    private final Offsets offsets;
    private final Journal journal;
    private final Surroundings around;

    KafkaOffsets(GroupTable table, Offsets offsets, Journal journal, Surroundings around) {
        this.table = table;
        this.offsets = offsets;
        this.journal = journal;
        this.around = around;
    }

    /** With a transaction, this requires that the partition is enlisted in it, and has not had its verdict. */
    KafkaCommitted commit(String name, KafkaCommit request, long serial) {
        Group group = table.orBlank(name);
        ToIntFunction<PartitionId> grantEpochs = fence(group, request.getClaim(), request.hasTransaction());
        Map<PartitionId, OffsetRecord> records = new LinkedHashMap<>();
        KafkaCommitted.Builder committed = KafkaCommitted.newBuilder();
        for (CommittedOffset offset : request.getOffsetsList()) {
            if (offset.getMetadataBytes().size() > around.settings().get(NodeSettings.OFFSET_METADATA_MAX_BYTES)) {
                committed.addOversized(offset.getPartition());
                continue;
            }
            PartitionId partition = PartitionId.from(offset.getPartition());
            records.put(
                    partition,
                    offsets.recordOf(offset)
                            .setGrantEpoch(grantEpochs.applyAsInt(partition))
                            .build());
        }
        if (request.hasTransaction()) {
            offsets.storePending(group, records, request.getTransaction(), serial, false);
        } else {
            Set<PartitionId> pending = group.pending.keySet().stream()
                    .map(Group.Pending::partition)
                    .collect(Collectors.toSet());
            records.entrySet()
                    .removeIf(
                            next -> next.getValue().getGrantEpoch() == 0 && isOvertaken(group, next.getKey(), pending));
            offsets.store(group, records, false);
            // In Kafka the later commit wins, however the transaction ends.
            offsets.dropPending(group, (partition, any) -> records.containsKey(partition));
        }
        return committed.build();
    }

    /** A reader acts on these for good, so they come with proof that no later coordinator has others. */
    KafkaFetched fetch(Group group, KafkaFetch request) {
        if (request.hasClaim() && group.kind() == GroupKind.ASSIGNED) {
            ConsumerHeartbeats.identify(group, request.getClaim());
        }
        journal.proveLeadership();
        Topics topics = around.host().topics();
        Set<String> names = new HashSet<>(request.getTopicsList());
        Predicate<PartitionId> isWanted = partition ->
                topics.has(partition) && (request.getAllTopics() || names.contains(topics.nameOf(partition.topic())));
        KafkaFetched.Builder fetched = KafkaFetched.newBuilder();
        group.offsets.forEach((partition, record) -> {
            if (isWanted.test(partition)) {
                fetched.addOffsets(offsets.describe(partition, record));
            }
        });
        List<PartitionId> pending = group.pending.keySet().stream()
                .map(Group.Pending::partition)
                .filter(isWanted)
                .toList();
        return fetched.addAllPending(Grants.describe(pending, topics)).build();
    }

    OffsetsDeleted delete(Group group, OffsetDeletion request) {
        Set<String> subscribed = subscriptionsOf(group);
        Set<String> kept = new TreeSet<>();
        Set<PartitionId> doomed = new TreeSet<>();
        for (PartitionRef named : request.getPartitionsList()) {
            PartitionId partition = PartitionId.from(named);
            String topic = around.host().topics().nameOf(partition.topic());
            if (subscribed.contains(topic)) {
                kept.add(topic);
            } else {
                doomed.add(partition);
            }
        }
        journal.proveLeadership();
        doomed.stream()
                .filter(group.offsets::containsKey)
                .forEach(partition -> table.putOffset(group, partition, null));
        offsets.dropPending(group, (partition, any) -> doomed.contains(partition));
        return OffsetsDeleted.newBuilder().addAllSubscribedTopics(kept).build();
    }

    /** Gives the epoch under which the caller holds each partition, which is 0 if it is no member. */
    private ToIntFunction<PartitionId> fence(Group group, Claim claim, boolean isTransactional) {
        boolean isAnonymous =
                claim.getMemberId().isEmpty() && claim.getInstanceId().isEmpty();
        // Older producers cannot say for which member they commit. Only their transactional ids fence them.
        if (claim.getGeneration() < 0 && (group.size() == 0 || (isTransactional && isAnonymous))) {
            return partition -> 0;
        }
        if (table.named(group.name).kind() == GroupKind.ASSIGNED) {
            Member member = ConsumerHeartbeats.identify(group, claim);
            if (member.isAway()) {
                throw Roster.unknownMember(group.name);
            }
            return partition -> grantEpochOf(group, member, partition, claim.getGeneration(), isTransactional);
        }
        ClassicMember member = group.classic.identify(claim);
        if (!isTransactional) {
            if (group.classic.state() == GroupState.SYNCING) {
                throw group.classic.rebalancing();
            }
            member.onHeard(around.clocks().awakeMillis());
        }
        return partition -> claim.getGeneration();
    }

    /**
     * Kafka lets a member that is up to date commit any partition, and its consumers count on that. A transaction is
     * kept from those of other members, since their records would take effect twice.
     */
    private int grantEpochOf(Group group, Member member, PartitionId partition, int epoch, boolean isTransactional) {
        Grants.Term term = member.grants().terms().get(partition);
        if (term != null && term.epoch() <= epoch) {
            return term.epoch();
        }
        if (epoch < member.epoch() || (isTransactional && group.isOwned(partition))) {
            throw offsets.notOwned(group.name, partition);
        }
        return 0;
    }

    /**
     * Whether a commit by a member that does not own the partition comes after its owner's. It then counts as made just
     * before that, and changes nothing.
     */
    private static boolean isOvertaken(Group group, PartitionId partition, Set<PartitionId> pending) {
        int storedEpoch = group.offsets
                .getOrDefault(partition, OffsetRecord.getDefaultInstance())
                .getGrantEpoch();
        return group.members.values().stream()
                .map(owner -> owner.grants().terms().get(partition))
                .anyMatch(term -> term != null && (term.epoch() <= storedEpoch || pending.contains(partition)));
    }

    /** @throws RefusedException if the group has members whose subscriptions cannot be known */
    private Set<String> subscriptionsOf(Group group) {
        Set<String> subscribed = new HashSet<>();
        for (Member member : group.members.values()) {
            Enrolments.topicsOf(member.enrolment(), around.host().topics())
                    .forEach(topic -> subscribed.add(topic.name()));
        }
        for (ClassicMember member : group.classic.members.values()) {
            subscribed.addAll(ConsumerPayloads.subscribedTopics(
                            member.enrolment().getProtocols(0).getMetadata())
                    .filter(topics -> group.classic.hasConsumers())
                    .orElseThrow(() -> Offsets.notEmpty(group)));
        }
        return subscribed;
    }
}
