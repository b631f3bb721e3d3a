package io.keelson.client.mock;

import io.keelson.client.GroupMetadata;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.TopicPartition;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.group.Rebalance;
import io.keelson.client.group.Subscription;
import io.keelson.client.threaded.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A mock consumer's part in its group: its subscription, its rebalances and its commits. The cluster's monitor guards
 * it.
 */
final class MockMembership {
    private final MockGroup group;
    private final GroupOptions options;
    private final MockReading<?, ?> reading;
    private Set<String> topics = Set.of();
    private @Nullable Predicate<String> wanted;
    private String memberId = "";
    private boolean isSettled;
    private Deadline nextAutoCommit;

    MockMembership(MockGroup group, GroupOptions options, MockReading<?, ?> reading) {
        this.group = group;
        this.options = options;
        this.reading = reading;
        this.nextAutoCommit = Deadline.after(Duration.ofMillis(options.autoCommitMillis()));
    }

    MockGroup group() {
        return group;
    }

    boolean isSubscribed() {
        return wanted != null;
    }

    Set<String> topics() {
        return topics;
    }

    boolean isSettled() {
        return isSettled;
    }

    GroupMetadata metadata() {
        return new GroupMetadata(group.id(), memberId, memberId.isEmpty() ? 0 : 1);
    }

    void subscribe(Subscription subscription) {
        if (!isSubscribed() && !reading.assigned().isEmpty()) {
            throw new IllegalStateException(
                    "The consumer has partitions from assign, so it cannot subscribe. Call unsubscribe first.");
        }
        topics = Set.copyOf(subscription.topics());
        wanted = Pattern.compile(subscription.pattern()).asMatchPredicate().or(topics::contains);
        isSettled = false;
    }

    /** Begins the next change that is due. Call {@link #end} once the listener has heard of it. */
    Optional<Rebalance> begin() {
        if (!isSubscribed()) {
            return Optional.empty();
        }
        if (!group.has(memberId)) {
            if (!reading.assigned().isEmpty()) {
                return beginLeaving();
            }
            memberId = group.join(topic -> wanted != null && wanted.test(topic));
        }
        Set<TopicPartition> plan = group.planFor(memberId);
        Set<TopicPartition> revoked = new TreeSet<>(reading.assigned());
        revoked.removeAll(plan);
        if (!revoked.isEmpty()) {
            commitUnasked(revoked);
            return Optional.of(new Rebalance(Rebalance.Kind.REVOKED, revoked));
        }
        Set<TopicPartition> claimed = group.claim(memberId);
        reading.add(claimed);
        isSettled = reading.assigned().equals(plan);
        return claimed.isEmpty() ? Optional.empty() : Optional.of(new Rebalance(Rebalance.Kind.ASSIGNED, claimed));
    }

    Optional<Rebalance> beginLeaving() {
        commitUnasked(reading.assigned());
        return isSubscribed() && !reading.assigned().isEmpty()
                ? Optional.of(new Rebalance(
                        group.has(memberId) ? Rebalance.Kind.REVOKED : Rebalance.Kind.LOST, reading.assigned()))
                : Optional.empty();
    }

    void end(Rebalance rebalance) {
        if (rebalance.kind() != Rebalance.Kind.ASSIGNED) {
            reading.remove(rebalance.partitions());
            group.release(memberId, rebalance.partitions());
        }
    }

    void leave() {
        group.leave(memberId);
        memberId = "";
        wanted = null;
        topics = Set.of();
        isSettled = false;
    }

    void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        if (!offsets.isEmpty()) {
            group.commit(memberId, Map.copyOf(offsets), null);
        }
    }

    void commitIfDue() {
        if (nextAutoCommit.hasPassed()) {
            nextAutoCommit = Deadline.after(Duration.ofMillis(options.autoCommitMillis()));
            commitUnasked(reading.assigned());
        }
    }

    void commitUnasked(Set<TopicPartition> partitions) {
        try {
            if (options.commitsAutomatically()) {
                commit(reading.progress(partitions));
            }
        } catch (NotWrittenException refused) {
            // A real consumer only warns of this.
        }
    }
}
