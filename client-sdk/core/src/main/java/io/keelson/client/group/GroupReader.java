package io.keelson.client.group;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Alarm;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.KeptState;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * An {@link Assignment} that works for a group, as a member or with partitions of its own choice. It never waits. Make
 * it on the session's loop; after that it lives wherever the assignment does, and replies come on the loop. Seek and
 * pause on the assignment, but assign, poll and ask for positions here. One round of an application is:
 *
 * <pre>{@code
 * for (Optional<Rebalance> next; (next = reader.beginRebalance()).isPresent(); reader.endRebalance()) {
 *     next.get().tell(listener); // This may take many turns of the loop, and may commit.
 * }
 * process(reader.poll());
 * }</pre>
 */
public final class GroupReader<K, V> {
    private final ClusterSession session;
    private final GroupOptions options;
    private final Assignment<K, V> assignment;
    private final Runnable onNews;
    private final Commits commits;
    private final Starts starts;
    private final Counter rebalances;
    private final Counter losses;
    private final String memberIdStem;
    private final Alarm reminders;
    private final AtomicBoolean hasAutoCommitFailed = new AtomicBoolean();

    private Optional<KeptState> state = Optional.empty();
    private int memberships;
    private @Nullable Holdings holdings;
    private @Nullable Rebalance underWay;
    private boolean isLeaving;
    private long autoCommitDueMillis;
    private Map<TopicPartition, OffsetAndMetadata> autoCommitted = Map.of();

    /** The loop runs {@code onNews} when a round may have something to do. */
    public GroupReader(
            ClusterSession session,
            GroupOptions options,
            Assignment<K, V> assignment,
            MetricRegistry registry,
            Runnable onNews) {
        this.session = session;
        this.options = options;
        this.assignment = assignment;
        this.onNews = onNews;
        this.commits = new Commits(session, options.groupId(), registry);
        this.starts = new Starts(session, options, this::fetch, this::commitUnasked, onNews);
        this.rebalances = registry.counter("consumer.group.rebalances");
        this.losses = registry.counter("consumer.group.losses");
        this.memberIdStem = "%016x-".formatted(session.random().nextLong());
        this.autoCommitDueMillis = session.loop().nowMillis() + options.autoCommitMillis();
        // A poll that is waiting must still count as polling, and make its automatic commits.
        int periodMillis = Math.min(options.maxPollMillis(), options.autoCommitMillis()) / 4;
        this.reminders = session.loop().repeat(Math.max(10, periodMillis), onNews);
    }

    /** Replaces the subscription. The next round joins the group, or tells it. */
    public void subscribe(Subscription subscription) {
        if (holdings != null) {
            holdings.subscribe(subscription.with(state));
        } else if (assignment.isEmpty()) {
            holdings = newHoldings(subscription.with(state));
        } else {
            throw new IllegalStateException(
                    "The consumer has partitions from assign, so it cannot subscribe. Call unsubscribe first.");
        }
    }

    /** Tells the group, from the next round on, which copies of the partitions' state the member has. */
    public void report(KeptState kept) {
        state = Optional.of(kept);
        subscription().ifPresent(this::subscribe);
    }

    /** The partition numbers that the group wants the member to keep copies of. */
    public List<Integer> standby() {
        return holdings != null ? holdings.standby() : List.of();
    }

    public Optional<Subscription> subscription() {
        return Optional.ofNullable(holdings).map(Holdings::subscription);
    }

    /** Replaces the partitions of a consumer that is no member. */
    public void assign(Collection<TopicPartition> partitions) {
        if (holdings != null) {
            throw new IllegalStateException(
                    "The consumer is subscribed, so its group assigns its partitions. Call unsubscribe first.");
        }
        Set<TopicPartition> added = new TreeSet<>(partitions);
        Set<TopicPartition> removed = new TreeSet<>(assignment.partitions());
        removed.removeIf(added::remove);
        commitLast(removed);
        assignment.remove(removed);
        added.forEach(partition -> starts.add(assignment.add(partition, null)));
    }

    /**
     * Begins the next change of partitions, if one is due. Nothing is delivered until {@link #endRebalance}.
     *
     * @throws KeelsonException if the group refuses the member, or no node has ever answered; the next call tries again
     */
    public Optional<Rebalance> beginRebalance() {
        if (holdings == null || underWay != null || isLeaving) {
            return Optional.empty();
        }
        Holdings current = holdings;
        current.onPoll();
        Optional<Trouble> end = current.endedBy();
        Optional<Rebalance> step = current.nextStep();
        if (step.isPresent() || end.isEmpty()) {
            return step.map(this::begin);
        }
        current.leave(Departure.RESTARTING, () -> {});
        holdings = newHoldings(current.subscription());
        if (end.get().reason() != Reason.UNKNOWN_MEMBER) {
            throw new KeelsonException(end.get().reason(), end.get().message());
        }
        holdings.onPoll();
        return Optional.empty();
    }

    /** The application has dealt with the change. Revoked partitions go back when the commits so far have ended. */
    public void endRebalance() {
        Rebalance ended = underWay;
        underWay = null;
        if (ended != null && ended.kind() != Rebalance.Kind.ASSIGNED) {
            assignment.remove(ended.partitions());
            if (!isLeaving) {
                requireNonNull(holdings).drop(ended.partitions());
            }
        }
    }

    /**
     * As {@link Assignment#poll}. Calling it says that the records of earlier polls have been dealt with. A member gets
     * none while it cannot be sure that it still is one.
     */
    public List<ConsumerRecord<K, V>> poll() {
        if (underWay != null || isLeaving || (holdings != null && (!holdings.onPoll() || assignment.isEmpty()))) {
            return List.of();
        }
        starts.advance();
        commitIfDue();
        return assignment.poll();
    }

    /** As {@link Assignment#position}. */
    public Optional<Position> position(TopicPartition partition) {
        starts.advance();
        return assignment.position(partition);
    }

    /** Whether the member has been told of all the partitions that it is to get, and of all that it is to give up. */
    public boolean isSettled() {
        return holdings != null && holdings.isSettled();
    }

    public GroupMetadata groupMetadata() {
        return holdings != null ? holdings.metadata() : new GroupMetadata(options.groupId(), "", 0);
    }

    /** The offsets after all that polls have returned. */
    public Map<TopicPartition, OffsetAndMetadata> progress() {
        Map<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
        assignment.positions().forEach((partition, position) -> offsets.put(partition, OffsetAndMetadata.of(position)));
        return offsets;
    }

    /** Commits all of the offsets or none, after the earlier commits. The reply has the offsets. */
    public void commit(
            Map<TopicPartition, OffsetAndMetadata> offsets, Reply<Map<TopicPartition, OffsetAndMetadata>> reply) {
        Map<TopicPartition, OffsetAndMetadata> copy = Collections.unmodifiableMap(new TreeMap<>(offsets));
        copy.values().forEach(offset -> requireNonNull(offset, "An offset to commit is null."));
        Holdings member = holdings;
        Optional<Trouble> objection = member == null ? Optional.empty() : member.objectionTo(copy.keySet());
        if (copy.isEmpty()) {
            session.loop().execute(() -> commits.afterwards(() -> reply.succeed(copy)));
        } else if (objection.isPresent()) {
            session.loop().execute(() -> commits.refuse(reply, objection.get()));
        } else {
            Commit commit = new Commit(groupMetadata(), copy, topicIds(), Reply.of(reply::succeed, failure -> {
                if (member != null) {
                    member.onRefused(failure);
                }
                reply.fail(failure);
            }));
            session.loop().execute(() -> commits.add(commit));
        }
    }

    /** The group's offsets, after this consumer's earlier commits. A partition that has none is left out. */
    public void committed(Collection<TopicPartition> partitions, Reply<Map<TopicPartition, OffsetAndMetadata>> reply) {
        fetch(List.copyOf(partitions), Reply.of(stored -> reply.succeed(stored.offsets()), reply::fail));
    }

    /**
     * Stops delivering, and begins the change that gives up a member's partitions, if it has any. Follow it with
     * {@link #unsubscribe} or {@link #close}. An application with no listener can leave this out.
     */
    public Optional<Rebalance> beginLeaving() {
        if (isLeaving) {
            return Optional.empty();
        }
        endRebalance();
        isLeaving = true;
        if (holdings == null) {
            commitLast(assignment.partitions());
            return Optional.empty();
        }
        return holdings.givingUpAll().map(this::begin);
    }

    /** Drops all partitions and leaves the group. The loop runs {@code done} when that and all commits have ended. */
    public void unsubscribe(Runnable done) {
        leave(Departure.LEAVING, done);
        isLeaving = false;
    }

    /** As {@link #unsubscribe}, but for good, and a static member's partitions wait for its successor. */
    public void close(Runnable done) {
        leave(Departure.RESTARTING, done);
        session.loop().execute(reminders::cancel);
    }

    private void leave(Departure departure, Runnable done) {
        beginLeaving().ifPresent(unheard -> endRebalance());
        endRebalance();
        assignment.remove(assignment.partitions());
        if (holdings != null) {
            holdings.leave(departure, done);
        } else {
            session.loop().execute(() -> commits.afterwards(done));
        }
        holdings = null;
    }

    private Rebalance begin(Rebalance rebalance) {
        underWay = rebalance;
        autoCommitted = Map.of();
        (rebalance.kind() == Rebalance.Kind.LOST ? losses : rebalances).inc();
        if (rebalance.kind() == Rebalance.Kind.ASSIGNED) {
            Map<String, TopicId> ids = topicIds();
            rebalance
                    .partitions()
                    .forEach(partition -> starts.add(assignment.add(partition, ids.get(partition.topic()))));
        } else if (rebalance.kind() == Rebalance.Kind.REVOKED) {
            commitLast(rebalance.partitions()); // Before the listener, whose own commit then has the last word.
        }
        return rebalance;
    }

    private void commitLast(Set<TopicPartition> partitions) {
        if (options.commitsAutomatically()) {
            Map<TopicPartition, OffsetAndMetadata> offsets = progress();
            offsets.keySet().retainAll(partitions);
            commitUnasked(offsets, Reply.of(committed -> {}, failure -> {}));
        }
    }

    private void commitIfDue() {
        long nowMillis = session.loop().nowMillis();
        if (!options.commitsAutomatically() || nowMillis < autoCommitDueMillis) {
            return;
        }
        autoCommitDueMillis = nowMillis + options.autoCommitMillis();
        Map<TopicPartition, OffsetAndMetadata> progress = progress();
        Map<TopicPartition, OffsetAndMetadata> news = new TreeMap<>(progress);
        // The offsets of a group with no members expire unless they are committed again.
        if (!hasAutoCommitFailed.getAndSet(false) && holdings != null) {
            news.entrySet().removeIf(entry -> entry.getValue().equals(autoCommitted.get(entry.getKey())));
        }
        autoCommitted = progress;
        commitUnasked(news, Reply.of(committed -> {}, failure -> hasAutoCommitFailed.set(true)));
    }

    /** A commit that the application did not ask for, and so learns of only by a warning. */
    private void commitUnasked(
            Map<TopicPartition, OffsetAndMetadata> offsets, Reply<Map<TopicPartition, OffsetAndMetadata>> reply) {
        if (!offsets.isEmpty()) {
            commit(offsets, Reply.of(reply::succeed, failure -> {
                session.warn(new Trouble(failure.reason(), "An automatic commit failed. " + failure.getMessage()));
                reply.fail(failure);
            }));
        }
    }

    private void fetch(List<TopicPartition> partitions, Reply<StoredOffsets> reply) {
        Map<String, TopicId> ids = topicIds();
        session.loop()
                .execute(() -> commits.afterwards(
                        () -> StoredOffsets.fetch(session, options.groupId(), partitions, ids, reply)));
    }

    private Map<String, TopicId> topicIds() {
        return holdings != null ? holdings.topicIds() : Map.of();
    }

    private Holdings newHoldings(Subscription subscription) {
        return new Holdings(session, options, memberIdStem + ++memberships, subscription, commits, onNews);
    }
}
