package io.keelson.client.group;

import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.loop.Loop;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.Departure;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The polling thread's side of one {@link Membership}: the partitions that the application has been told that it owns,
 * and the steps by which they follow the coordinator's target.
 */
final class Holdings {
    private final Loop loop;
    private final String groupId;
    private final String memberId;
    private final Standing standing = new Standing();
    private final Membership membership;
    private final NavigableMap<TopicPartition, TopicId> held = new TreeMap<>();
    private Subscription subscription;
    private boolean owesEnrolment = true;
    private int toldEpoch;

    /** The target that the holdings were last found to match. */
    private Standing.@Nullable Target matched;

    Holdings(
            ClusterSession session,
            GroupOptions options,
            String memberId,
            Subscription subscription,
            Commits commits,
            Runnable onNews) {
        this.loop = session.loop();
        this.groupId = options.groupId();
        this.memberId = memberId;
        this.subscription = subscription;
        this.membership = new Membership(session, options, memberId, standing, commits, onNews);
    }

    Subscription subscription() {
        return subscription;
    }

    /** It takes effect at the next poll. */
    void subscribe(Subscription wanted) {
        if (!wanted.equals(subscription)) {
            subscription = wanted;
            owesEnrolment = true;
            matched = null;
        }
    }

    /** Returns whether records may be delivered. */
    boolean onPoll() {
        boolean mayDeliver = standing.onPoll(loop.nowMillis());
        if (owesEnrolment) {
            owesEnrolment = false;
            Subscription wanted = subscription;
            loop.execute(() -> membership.enrol(wanted));
        }
        return mayDeliver;
    }

    /** The next step toward the target. Partitions that it assigns are held from now on, and others until dropped. */
    Optional<Rebalance> nextStep() {
        if (endedBy().isPresent()) {
            return givingUpAll();
        }
        Standing.Target target = standing.target();
        if (target.equals(matched)) {
            return Optional.empty();
        }
        NavigableMap<TopicPartition, TopicId> wanted = new TreeMap<>(target.partitions());
        wanted.keySet().removeIf(partition -> !subscription.mayInclude(partition.topic()));
        Set<TopicPartition> revoked = new TreeSet<>(held.keySet());
        revoked.removeIf(partition -> Objects.equals(held.get(partition), wanted.get(partition)));
        if (!revoked.isEmpty()) {
            return Optional.of(new Rebalance(Rebalance.Kind.REVOKED, revoked));
        }
        wanted.keySet().removeIf(held::containsKey);
        if (!standing.claim(target, Standing.idsOf(wanted))) {
            return Optional.empty();
        }
        held.putAll(wanted);
        toldEpoch = target.epoch();
        matched = target;
        return wanted.isEmpty()
                ? Optional.empty()
                : Optional.of(new Rebalance(Rebalance.Kind.ASSIGNED, wanted.keySet()));
    }

    Optional<Rebalance> givingUpAll() {
        Rebalance.Kind kind = endedBy().isPresent() ? Rebalance.Kind.LOST : Rebalance.Kind.REVOKED;
        return held.isEmpty() ? Optional.empty() : Optional.of(new Rebalance(kind, held.keySet()));
    }

    /** The application has finished with them. */
    void drop(Set<TopicPartition> partitions) {
        Map<TopicPartition, TopicId> dropped = new TreeMap<>(held);
        dropped.keySet().retainAll(partitions);
        partitions.forEach(held::remove);
        matched = null;
        loop.execute(() -> membership.handBack(Standing.idsOf(dropped)));
    }

    /** The loop runs {@code done} when the coordinator has been told, or cannot be. */
    void leave(Departure departure, Runnable done) {
        loop.execute(() -> membership.leave(departure, done));
    }

    List<Integer> standby() {
        return standing.target().standby();
    }

    boolean isSettled() {
        return matched != null
                && subscription.equals(matched.settledFor())
                && endedBy().isEmpty();
    }

    Optional<Trouble> endedBy() {
        return standing.endedBy();
    }

    /** Any thread may call this. */
    void onRefused(KeelsonException failure) {
        if (failure.reason() == Reason.UNKNOWN_MEMBER) {
            standing.end(new Trouble(failure.reason(), failure.getMessage()));
        }
    }

    GroupMetadata metadata() {
        return new GroupMetadata(groupId, memberId, toldEpoch);
    }

    Map<String, TopicId> topicIds() {
        Map<String, TopicId> ids = new TreeMap<>();
        held.forEach((partition, id) -> ids.put(partition.topic(), id));
        return ids;
    }

    /** Why this member cannot commit offsets for the partitions, if that is known already. */
    Optional<Trouble> objectionTo(Set<TopicPartition> partitions) {
        return endedBy()
                .or(() -> partitions.stream()
                        .filter(partition -> !held.containsKey(partition))
                        .findFirst()
                        .map(partition -> new Trouble(
                                Reason.PARTITION_NOT_OWNED,
                                ("This member of group %s does not own %s, so nothing was committed. Commit a"
                                                + " partition's last offset in onPartitionsRevoked.")
                                        .formatted(UserText.quote(groupId), UserText.escape(partition.toString())))));
    }
}
