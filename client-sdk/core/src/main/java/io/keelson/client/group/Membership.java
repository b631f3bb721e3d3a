package io.keelson.client.group;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.HeartbeatResponse;
import io.keelson.proto.v1.TopicPartitions;
import io.keelson.wire.Route;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One member id's life in a group, from joining to leaving or removal. It keeps one heartbeat in flight, which the
 * coordinator holds until it has news, and writes what it hears to its {@link Standing}. Runs on the loop.
 */
final class Membership {
    private final ClusterSession session;
    private final GroupOptions options;
    private final String id;
    private final Standing standing;
    private final Commits commits;
    private final Runnable onNews;
    private final Backoff backoff;
    private final Runnable observer = this::leaveIfStalled;

    private @Nullable Subscription subscription;

    /** Whether the coordinator is known to have the subscription. */
    private boolean isEnrolled;

    private boolean isBeating;
    private @Nullable AnyNodeCall<HeartbeatRequest, HeartbeatResponse> call;
    private long sentMillis;
    private boolean wasAnswered;

    Membership(
            ClusterSession session,
            GroupOptions options,
            String id,
            Standing standing,
            Commits commits,
            Runnable onNews) {
        this.session = session;
        this.options = options;
        this.id = id;
        this.standing = standing;
        this.commits = commits;
        this.onNews = onNews;
        this.backoff = session.backoff(this::beat);
    }

    /** Joins, or changes the subscription. */
    void enrol(Subscription wanted) {
        if (subscription == null) {
            isBeating = true;
            session.observe(observer);
        }
        isEnrolled = subscription == null;
        if (subscription == null || !subscription.topics().equals(wanted.topics())) {
            wanted.topics().forEach(this::warnIfMissing);
        }
        subscription = wanted;
        beat();
    }

    /** Gives the partitions up, once the commits made so far have ended. */
    void handBack(List<PartitionId> partitions) {
        commits.afterwards(() -> {
            standing.release(partitions);
            beat();
            onNews.run();
        });
    }

    /** Leaves once the commits made so far have ended. If the coordinator cannot be told, the session runs out. */
    void leave(Departure departure, Runnable done) {
        commits.afterwards(() -> {
            stop();
            if (subscription == null) {
                done.run();
                return;
            }
            HeartbeatRequest request = request().setDeparture(departure).build();
            Reply<HeartbeatResponse> reply = Reply.of(response -> done.run(), failure -> done.run());
            new AnyNodeCall<>(session, Route.HEARTBEAT, request, Membership::failureOf, reply)
                    .start(Math.min(options.sessionMillis(), session.options().apiTimeoutMillis()));
        });
    }

    private void beat() {
        if (!isBeating) {
            return;
        }
        cancelCall();
        call = AnyNodeCall.renewing(
                session,
                Route.HEARTBEAT,
                this::nextHeartbeat,
                Membership::failureOf,
                Reply.of(this::onResponse, this::onFailure));
        call.start(ClusterSession.FOREVER_MILLIS);
    }

    private HeartbeatRequest nextHeartbeat() {
        Subscription wanted = requireNonNull(subscription);
        long nowMillis = session.loop().nowMillis();
        // Only an answer renews the lease, so after a heartbeat that got none, or a late one, the next must not wait.
        boolean mayWait = wasAnswered && isEnrolled && nowMillis - sentMillis <= 2L * options.heartbeatMillis();
        sentMillis = nowMillis;
        wasAnswered = false;
        Map<TopicId, TopicPartitions.Builder> owned = new LinkedHashMap<>();
        for (PartitionId partition : standing.owned()) {
            owned.computeIfAbsent(
                            partition.topic(),
                            topic -> TopicPartitions.newBuilder().setTopicId(topic.toProto()))
                    .addPartitions(partition.index());
        }
        Enrolment.Builder enrolment =
                options.terms().toBuilder().addAllTopics(wanted.topics()).setPattern(wanted.pattern());
        wanted.state().ifPresent(enrolment::setState);
        HeartbeatRequest.Builder request =
                request().setEnrolment(enrolment).setMaxWaitMillis(mayWait ? options.heartbeatMillis() : 0);
        owned.values().forEach(request::addOwned);
        return request.build();
    }

    private HeartbeatRequest.Builder request() {
        return HeartbeatRequest.newBuilder()
                .setGroup(options.groupId())
                .setMemberId(id)
                .setMemberEpoch(standing.target().epoch());
    }

    private void onResponse(HeartbeatResponse response) {
        call = null;
        int sentEpoch = standing.target().epoch();
        if (response.getMemberEpoch() < sentEpoch) {
            backoff.start(); // It is from a coordinator that has been replaced.
            return;
        }
        backoff.reset();
        wasAnswered = true;
        // A changed enrolment counts only with the current epoch, and then raises it.
        isEnrolled |= response.getMemberEpoch() == sentEpoch;
        NavigableMap<TopicPartition, TopicId> partitions = new TreeMap<>();
        for (TopicPartitions topic : response.getAssignmentList()) {
            if (!topic.getTopic().isEmpty()) {
                TopicId topicId = TopicId.from(topic.getTopicId());
                topic.getPartitionsList()
                        .forEach(index -> partitions.put(new TopicPartition(topic.getTopic(), index), topicId));
            }
        }
        standing.renew(
                new Standing.Target(
                        response.getMemberEpoch(),
                        partitions,
                        List.copyOf(response.getStandbyList()),
                        response.getSettled() && isEnrolled ? subscription : null),
                sentMillis + options.sessionMillis());
        beat();
        onNews.run();
    }

    private void onFailure(KeelsonException failure) {
        call = null;
        if (Outages.areWorthWaitingOut(failure, session)) {
            backoff.start();
            return;
        }
        stop();
        Trouble why = new Trouble(failure.reason(), failure.getMessage());
        if (standing.end(why) && why.reason() == Reason.UNKNOWN_MEMBER) {
            session.warn(why);
        }
        onNews.run();
    }

    private void leaveIfStalled() {
        if (standing.endUnlessPolledSince(session.loop().nowMillis() - options.maxPollMillis(), this::stall)) {
            session.warn(stall());
            session.stopObserving(observer);
            leave(Departure.RESTARTING, () -> {});
            onNews.run();
        }
    }

    private Trouble stall() {
        return new Trouble(
                Reason.UNKNOWN_MEMBER,
                ("This consumer has left group %s, since it did not poll within max.poll.interval.ms (%s). Others may"
                                + " own its partitions, and its next poll joins again. Raise that setting, or lower"
                                + " max.poll.records.")
                        .formatted(options.quotedId(), options.maxPollMillis()));
    }

    /** A mistyped name would otherwise look like a quiet topic. */
    private void warnIfMissing(String topic) {
        session.lookUp(topic, 0, false, session.options().apiTimeoutMillis(), Reply.of(found -> {}, failure -> {
            if (isBeating && failure.reason() == Reason.UNKNOWN_TOPIC) {
                session.warn(new Trouble(
                        Reason.UNKNOWN_TOPIC,
                        "Topic %s does not exist. Group %s reads it once it is created."
                                .formatted(UserText.quote(topic), options.quotedId())));
            }
        }));
    }

    private void stop() {
        isBeating = false;
        session.stopObserving(observer);
        backoff.reset();
        cancelCall();
    }

    private void cancelCall() {
        if (call != null) {
            call.end();
            call = null;
        }
    }

    private static Optional<Failure> failureOf(HeartbeatResponse response) {
        return response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty();
    }
}
