package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.Grant;
import io.keelson.proto.v1.TopicPartitions;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * The partitions that one member owns. Immutable.
 *
 * @param terms must never change
 */
record Grants(SortedMap<PartitionId, Term> terms) {
    static final Grants NONE = new Grants(Collections.emptySortedMap());

    /**
     * @param epoch that in which the member was given the partition
     * @param revokedEpoch that in which it was asked to give it back, or 0
     */
    record Term(int epoch, int revokedEpoch) {
        boolean isRevoked() {
            return revokedEpoch != 0;
        }
    }

    private record Heading(TopicId topic, Term term) {}

    static Grants decode(List<Grant> grants) {
        SortedMap<PartitionId, Term> terms = new TreeMap<>();
        for (Grant grant : grants) {
            TopicId topic = TopicId.from(grant.getTopicId());
            Term term = new Term(grant.getEpoch(), grant.getRevokedEpoch());
            grant.getPartitionsList().forEach(index -> terms.put(new PartitionId(topic, index), term));
        }
        return new Grants(terms);
    }

    List<Grant> encode() {
        Map<Heading, Grant.Builder> grants = new LinkedHashMap<>();
        terms.forEach((partition, term) -> grants.computeIfAbsent(
                        new Heading(partition.topic(), term),
                        heading -> Grant.newBuilder()
                                .setTopicId(partition.topic().toProto())
                                .setEpoch(term.epoch)
                                .setRevokedEpoch(term.revokedEpoch))
                .addPartitions(partition.index()));
        return grants.values().stream().map(Grant.Builder::build).toList();
    }

    Set<PartitionId> all() {
        return terms.keySet();
    }

    /** Those that the member has not been asked to give back. */
    Grants kept() {
        return without((partition, term) -> term.isRevoked());
    }

    Grants without(BiPredicate<PartitionId, Term> goes) {
        SortedMap<PartitionId, Term> left = new TreeMap<>(terms);
        left.entrySet().removeIf(grant -> goes.test(grant.getKey(), grant.getValue()));
        return new Grants(left);
    }

    /** With these given, or given anew. */
    Grants granting(Collection<PartitionId> partitions, int epoch) {
        SortedMap<PartitionId, Term> next = new TreeMap<>(terms);
        partitions.forEach(partition -> next.put(partition, new Term(epoch, 0)));
        return new Grants(next);
    }

    Grants revokingAllBut(Set<PartitionId> partitions, int epoch) {
        SortedMap<PartitionId, Term> next = new TreeMap<>(terms);
        next.replaceAll((partition, term) ->
                term.isRevoked() || partitions.contains(partition) ? term : new Term(term.epoch, epoch));
        return new Grants(next);
    }

    List<TopicPartitions> describe(Topics topics) {
        return describe(all(), topics);
    }

    static Set<PartitionId> partitionsIn(List<TopicPartitions> topics) {
        return topics.stream()
                .flatMap(topic -> topic.getPartitionsList().stream()
                        .map(index -> new PartitionId(TopicId.from(topic.getTopicId()), index)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    static List<TopicPartitions> describe(Collection<PartitionId> partitions, Topics topics) {
        Map<TopicId, TopicPartitions.Builder> byTopic = new LinkedHashMap<>();
        for (PartitionId partition : partitions) {
            byTopic.computeIfAbsent(
                            partition.topic(),
                            id -> TopicPartitions.newBuilder()
                                    .setTopicId(id.toProto())
                                    .setTopic(topics.nameOf(id)))
                    .addPartitions(partition.index());
        }
        return byTopic.values().stream().map(TopicPartitions.Builder::build).toList();
    }
}
