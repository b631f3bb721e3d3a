package io.keelson.client.group;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.MetricRegistry;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Deferred;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.Failure;
import io.keelson.wire.Route;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One consumer's commits, which take effect and end in the order in which they were made. One request is in flight, and
 * the commits that arrive meanwhile share the next, so only an outage builds a backlog. Runs on the loop.
 */
final class Commits {
    static final int MAX_QUEUED_OFFSETS = 100_000;

    private static final class Entry {
        final Commit commit;
        final long startMillis;
        final List<Runnable> followers = new ArrayList<>();
        boolean goesAlone;
        boolean mayHaveTakenEffect;

        Entry(Commit commit, long startMillis) {
            this.commit = commit;
            this.startMillis = startMillis;
        }
    }

    private final ClusterSession session;
    private final String groupId;
    private final long committer;
    private final Counter successes;
    private final Counter failures;
    private final Histogram latency;
    private final Deferred dispatch;
    private final Deque<Entry> queue = new ArrayDeque<>();
    private int queuedOffsets;
    private boolean isSending;
    private long sequence;

    Commits(ClusterSession session, String groupId, MetricRegistry registry) {
        this.session = session;
        this.groupId = groupId;
        this.committer = session.random().nextLong();
        this.successes = registry.counter("consumer.commits");
        this.failures = registry.counter("consumer.commits.failed");
        this.latency = registry.histogram("consumer.commit.millis");
        this.dispatch = new Deferred(session.loop(), this::sendNext);
    }

    void add(Commit commit) {
        if (queuedOffsets >= MAX_QUEUED_OFFSETS) {
            // Out of turn, since a failure that waited for its turn would hold its offsets too.
            failures.inc();
            commit.reply()
                    .fail(new NotWrittenException(
                            Reason.BUFFER_FULL,
                            ("Earlier commits with %s offsets are still waiting for the group's coordinator. Check the"
                                            + " cluster's health. A later commit covers this one.")
                                    .formatted(queuedOffsets)));
            return;
        }
        queuedOffsets += commit.offsets().size();
        queue.add(new Entry(commit, session.loop().nowMillis()));
        dispatch.request();
    }

    /** Fails a commit that cannot be sent, in its turn. */
    void refuse(Reply<?> reply, Trouble why) {
        failures.inc();
        afterwards(() -> reply.fail(new NotWrittenException(why.reason(), why.message())));
    }

    /** Runs the task when the commits added so far have ended, which may be now. */
    void afterwards(Runnable task) {
        if (queue.isEmpty()) {
            task.run();
        } else {
            queue.getLast().followers.add(task);
        }
    }

    private void sendNext() {
        if (isSending || queue.isEmpty()) {
            return;
        }
        isSending = true;
        Entry first = queue.getFirst();
        List<Entry> batch = new ArrayList<>();
        NavigableMap<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
        for (Entry entry : queue) {
            if (!batch.isEmpty() && !mayShare(first, entry)) {
                break;
            }
            batch.add(entry);
            offsets.putAll(entry.commit.offsets());
        }
        Reply<CommitOffsetsResponse> reply = Reply.of(response -> succeed(batch), failure -> fail(batch, failure));
        TopicIds.find(
                session,
                offsets.keySet(),
                first.commit.topicIds(),
                Math.max(1, leftMillis(first)),
                Reply.of(
                        ids -> send(first, offsets, ids, reply),
                        failure -> reply.fail(new NotWrittenException(failure.reason(), failure.getMessage()))));
    }

    private static boolean mayShare(Entry first, Entry later) {
        return !first.goesAlone
                && first.commit.committer().equals(later.commit.committer())
                && first.commit.topicIds().equals(later.commit.topicIds());
    }

    private void send(
            Entry first,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            Map<String, TopicId> topicIds,
            Reply<CommitOffsetsResponse> reply) {
        CommitOffsetsRequest.Builder request = CommitOffsetsRequest.newBuilder()
                .setGroup(groupId)
                .setMemberId(first.commit.committer().memberId())
                .setMemberEpoch(first.commit.committer().memberEpoch())
                .setCommitter(committer)
                .setSequence(++sequence);
        for (Map.Entry<TopicPartition, OffsetAndMetadata> entry : offsets.entrySet()) {
            TopicPartition partition = entry.getKey();
            Position position = entry.getValue().position();
            TopicId topicId = requireNonNull(topicIds.get(partition.topic()));
            if (!position.topicId().map(topicId.toString()::equals).orElse(true)) {
                reply.fail(new NotWrittenException(
                        Reason.TOPIC_DELETED,
                        ("The position given for %s belongs to a deleted topic, or to another one. Nothing was"
                                        + " committed. Leave that partition out.")
                                .formatted(partition)));
                return;
            }
            CommittedOffset.Builder offset = request.addOffsetsBuilder()
                    .setPartition(new PartitionId(topicId, partition.partition()).toProto())
                    .setOffset(position.offset())
                    .setMetadata(entry.getValue().metadata());
            position.leaderEpoch().ifPresent(offset::setLeaderEpoch);
        }
        new AnyNodeCall<>(session, Route.COMMIT_OFFSETS, request.build(), Commits::failureOf, reply)
                .start(Math.max(1, leftMillis(first)));
    }

    private void succeed(List<Entry> batch) {
        for (Entry entry : batch) {
            successes.inc();
            latency.update(session.loop().nowMillis() - entry.startMillis);
            entry.commit.reply().succeed(entry.commit.offsets());
            finishFirst();
        }
        proceed();
    }

    /** A commit fails only for its own fault or its own deadline, so those that shared a request are tried again. */
    private void fail(List<Entry> batch, KeelsonException failure) {
        boolean isOutage = Outages.explain(failure);
        for (Entry entry : batch) {
            entry.mayHaveTakenEffect |= failure instanceof OutcomeUnknownException;
            entry.goesAlone = !isOutage;
        }
        if (batch.size() == 1 || isOutage) {
            failFirst(failure);
        }
        while (isOutage && !queue.isEmpty() && leftMillis(queue.getFirst()) <= 0) {
            failFirst(failure);
        }
        proceed();
    }

    private void failFirst(KeelsonException failure) {
        Entry entry = queue.getFirst();
        failures.inc();
        entry.commit
                .reply()
                .fail(
                        entry.mayHaveTakenEffect
                                ? new OutcomeUnknownException(failure.reason(), failure.getMessage())
                                : new NotWrittenException(failure.reason(), failure.getMessage()));
        finishFirst();
    }

    private void finishFirst() {
        Entry finished = queue.removeFirst();
        queuedOffsets -= finished.commit.offsets().size();
        finished.followers.forEach(Runnable::run);
    }

    private void proceed() {
        isSending = false;
        dispatch.request();
    }

    private long leftMillis(Entry entry) {
        return entry.startMillis
                + session.options().apiTimeoutMillis()
                - session.loop().nowMillis();
    }

    private static Optional<Failure> failureOf(CommitOffsetsResponse response) {
        return response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty();
    }
}
