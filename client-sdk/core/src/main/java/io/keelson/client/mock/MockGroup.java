package io.keelson.client.mock;

import static java.util.Objects.requireNonNull;

import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One group of a {@link MockCluster}, whose monitor guards it. As in a real one, a partition goes to its next owner
 * only once the last has given it up in a poll.
 */
final class MockGroup {
    private final String id;
    private final MockCluster cluster;

    /** The topics that each wants, in the order of their joining. */
    private final Map<String, Predicate<String>> members = new LinkedHashMap<>();

    private final Map<TopicPartition, String> owners = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    private final Map<MockTransaction, Map<TopicPartition, OffsetAndMetadata>> pending = new HashMap<>();
    private int joins;

    MockGroup(String id, MockCluster cluster) {
        this.id = id;
        this.cluster = cluster;
    }

    String id() {
        return id;
    }

    String join(Predicate<String> topics) {
        String member = "member-" + ++joins;
        members.put(member, topics);
        return member;
    }

    boolean has(String member) {
        return members.containsKey(member);
    }

    void leave(String member) {
        members.remove(member);
        owners.values().removeIf(member::equals);
    }

    void removeAll() {
        members.clear();
        owners.clear();
    }

    /** What the member is to own. Each topic's partitions are dealt out to its subscribers in turn. */
    Set<TopicPartition> planFor(String member) {
        Set<TopicPartition> plan = new TreeSet<>();
        int turn = 0;
        for (String topic : cluster.topicNames()) {
            List<String> subscribers = members.keySet().stream()
                    .filter(each -> requireNonNull(members.get(each)).test(topic))
                    .toList();
            for (MockLog log : subscribers.isEmpty() ? List.<MockLog>of() : cluster.logsOf(topic)) {
                if (subscribers.get(turn++ % subscribers.size()).equals(member)) {
                    plan.add(log.partition());
                }
            }
        }
        return plan;
    }

    /** Gives the member those of its plan that have no owner. */
    Set<TopicPartition> claim(String member) {
        Set<TopicPartition> claimed = planFor(member);
        claimed.removeIf(partition -> owners.putIfAbsent(partition, member) != null);
        return claimed;
    }

    void release(String member, Set<TopicPartition> partitions) {
        partitions.forEach(partition -> owners.remove(partition, member));
    }

    /** @param member empty for a client that is none */
    void commit(String member, Map<TopicPartition, OffsetAndMetadata> next, @Nullable MockTransaction transaction) {
        if (member.isEmpty() && !members.isEmpty()) {
            throw new NotWrittenException(
                    Reason.GROUP_NOT_EMPTY, "Group %s has members. Close them first.".formatted(UserText.quote(id)));
        }
        if (!member.isEmpty() && !has(member)) {
            throw new NotWrittenException(
                    Reason.UNKNOWN_MEMBER, "The consumer was removed from its group. Poll to join again.");
        }
        for (TopicPartition partition : next.keySet()) {
            if (!member.isEmpty() && !member.equals(owners.get(partition))) {
                throw new NotWrittenException(
                        Reason.PARTITION_NOT_OWNED,
                        "The consumer does not own %s, so nothing was committed.".formatted(partition));
            }
        }
        if (transaction == null) {
            offsets.putAll(next);
        } else {
            pending.computeIfAbsent(transaction, absent -> new HashMap<>()).putAll(next);
            transaction.enlist(this);
        }
    }

    void resolve(MockTransaction transaction) {
        Map<TopicPartition, OffsetAndMetadata> held = requireNonNull(pending.remove(transaction));
        if (transaction.isCommitted()) {
            offsets.putAll(held);
        }
    }

    boolean isPending(TopicPartition partition) {
        return pending.values().stream().anyMatch(held -> held.containsKey(partition));
    }

    Optional<OffsetAndMetadata> offsetOf(TopicPartition partition) {
        return Optional.ofNullable(offsets.get(partition));
    }
}
