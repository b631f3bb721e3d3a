package io.keelson.client.admin;

import static java.util.Objects.requireNonNull;

import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
import io.keelson.loop.Alarm;
import io.keelson.model.Address;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One question for the leaders of some partitions, repeated through leader changes until each has answered, has refused
 * for good or has run out of time. Runs on the session's loop.
 *
 * <p>Nothing is asked until every topic has been found, and a retry names the same topic id. A failure is an
 * {@link OutcomeUnknownException} if any attempt may have taken effect, and otherwise a {@link NotWrittenException}.
 */
final class LeaderCalls<Q, R, T> {
    private static final int MAX_PARTITIONS_PER_CALL = 1000;

    /** A leader may not have heard yet of a change of policy that another node has acknowledged. */
    private static final long POLICY_GRACE_MILLIS = 500;

    private final ClusterSession session;
    private final StorageQuestion<Q, R, T> question;
    private final Reply<SortedMap<TopicPartition, T>> reply;
    private final Backoff backoff;
    private final Runnable observer = this::review;
    private final long startMillis;
    private final Map<String, TopicId> topicIds = new TreeMap<>();
    private final NavigableMap<TopicPartition, Errand> unsettled = new TreeMap<>();
    private final SortedMap<TopicPartition, T> answers = new TreeMap<>();
    private final Set<Attempt> attempts = new LinkedHashSet<>();
    private final List<Alarm> alarms = new ArrayList<>();

    private int topicsToFind;
    private int partitionCount;
    private @Nullable Trouble firstRefusal;
    private boolean mayHaveTakenEffect;
    private boolean ended;

    /** How the question stands in one partition. */
    private final class Errand {
        @Nullable
        Attempt attempt;

        @Nullable
        Refusal lastRefusal;

        long wrongPolicySinceMillis = Long.MAX_VALUE;
    }

    LeaderCalls(ClusterSession session, StorageQuestion<Q, R, T> question, Reply<SortedMap<TopicPartition, T>> reply) {
        this.session = session;
        this.question = question;
        this.reply = reply;
        this.backoff = session.backoff(this::review);
        this.startMillis = session.loop().nowMillis();
    }

    void start(Collection<TopicPartition> partitions) {
        Map<String, Integer> highest = new TreeMap<>();
        for (TopicPartition partition : partitions) {
            unsettled.put(partition, new Errand());
            highest.merge(partition.topic(), partition.partition(), Math::max);
        }
        partitionCount = unsettled.size();
        topicsToFind = highest.size();
        int timeoutMillis = session.options().apiTimeoutMillis();
        highest.forEach((topic, partition) -> {
            if (!ended) {
                alarms.add(session.lookUp(
                        topic,
                        partition,
                        false,
                        timeoutMillis,
                        Reply.of(this::onFound, failure -> fail(new Trouble(failure.reason(), failure.getMessage())))));
            }
        });
        if (!ended) {
            alarms.add(session.loop().schedule(timeoutMillis, () -> fail(trouble())));
            session.observe(observer);
            review();
        }
    }

    private void onFound(TopicView topic) {
        topicIds.put(topic.name(), topic.id());
        topicsToFind--;
        review();
    }

    private void review() {
        if (ended || topicsToFind > 0) {
            return;
        }
        Map<Address, List<TopicPartition>> byLeader = new LinkedHashMap<>();
        new TreeMap<>(unsettled).forEach((partition, errand) -> {
            if (session.view().topic(partition.topic(), topicIdOf(partition)).isEmpty()) {
                giveUp(partition, Diagnosis.topicDeleted(partition.topic()));
                return;
            }
            Attempt attempt = errand.attempt;
            session.view()
                    .leaderOf(partition)
                    .filter(leader -> attempt == null ? mayAsk(errand) : !attempt.address.equals(leader))
                    .ifPresent(leader -> byLeader.computeIfAbsent(leader, address -> new ArrayList<>())
                            .add(partition));
        });
        byLeader.forEach((leader, all) -> {
            for (int from = 0; from < all.size(); from += MAX_PARTITIONS_PER_CALL) {
                new Attempt(leader, all.subList(from, Math.min(all.size(), from + MAX_PARTITIONS_PER_CALL))).send();
            }
        });
        if (!unsettled.isEmpty()) {
            session.heldUpSince(startMillis, this::trouble);
        } else if (firstRefusal != null) {
            fail(firstRefusal);
        } else {
            end();
            reply.succeed(answers);
        }
    }

    private boolean mayAsk(Errand errand) {
        boolean isRefusedForGood = errand.lastRefusal != null
                && !mayHaveTakenEffect
                && Backoff.isTooLate(
                        session.loop().nowMillis() - startMillis,
                        session.options().apiTimeoutMillis());
        return !backoff.isWaiting() && !isRefusedForGood;
    }

    private TopicId topicIdOf(TopicPartition partition) {
        return requireNonNull(topicIds.get(partition.topic()));
    }

    private void onRefused(TopicPartition partition, Errand errand, Refusal refusal) {
        long nowMillis = session.loop().nowMillis();
        boolean mayPass = refusal.isRetriable();
        if (refusal.code() == ErrorCode.WRONG_CLEANUP_POLICY) {
            errand.wrongPolicySinceMillis = Math.min(errand.wrongPolicySinceMillis, nowMillis);
            mayPass = nowMillis - errand.wrongPolicySinceMillis < POLICY_GRACE_MILLIS;
        }
        if (mayPass) {
            errand.lastRefusal = refusal;
            backoff.start();
        } else {
            giveUp(partition, Diagnosis.of(partition, refusal));
        }
    }

    private void giveUp(TopicPartition partition, Trouble why) {
        unsettled.remove(partition);
        firstRefusal = firstRefusal != null ? firstRefusal : why;
    }

    private Trouble trouble() {
        return topicsToFind > 0
                ? session.diagnosis().ofCluster(null)
                : session.diagnosis()
                        .ofRead(unsettled.firstKey(), unsettled.firstEntry().getValue().lastRefusal);
    }

    private void fail(Trouble why) {
        boolean isUnknown = mayHaveTakenEffect || !attempts.isEmpty() || !answers.isEmpty();
        String message = answers.isEmpty()
                ? why.message()
                : "%s The request succeeded in %s of the %s partitions."
                        .formatted(why.message(), answers.size(), partitionCount);
        end();
        reply.fail(
                isUnknown
                        ? new OutcomeUnknownException(why.reason(), message)
                        : new NotWrittenException(why.reason(), message));
    }

    private void end() {
        ended = true;
        alarms.forEach(Alarm::cancel);
        attempts.forEach(attempt -> attempt.call.cancel());
        backoff.reset();
        session.stopObserving(observer);
    }

    /** One call. Its answer counts only for the partitions that have not moved on to another leader. */
    private final class Attempt {
        private final Address address;
        private final List<TopicPartition> asked;
        private final Call<R> call = new Call<>(this::onResponse, this::onClosed);

        /** The partitions are in order. */
        Attempt(Address address, List<TopicPartition> asked) {
            this.address = address;
            this.asked = asked;
        }

        void send() {
            SortedMap<TopicPartition, PartitionRef> refs = new TreeMap<>();
            for (TopicPartition partition : asked) {
                Errand errand = requireNonNull(unsettled.get(partition));
                mayHaveTakenEffect |= errand.attempt != null;
                errand.attempt = this;
                refs.put(partition, new PartitionId(topicIdOf(partition), partition.partition()).toProto());
            }
            attempts.add(this);
            call.start(
                    session.loop(),
                    session.dialer(),
                    address,
                    question.route(),
                    question.request().apply(refs),
                    session.options().requestTimeoutMillis());
        }

        private void onResponse(R response) {
            Optional<Failure> refusal = question.refusal().apply(response);
            List<Answer<T>> results = question.answers().apply(response);
            if (refusal.isPresent()) {
                settle(index -> Answer.refused(Refusal.from(refusal.get())));
            } else if (results.size() == asked.size()) {
                settle(results::get);
            } else {
                onClosed(new Closure(Closure.Kind.ABORTED, "it answered other questions than were asked"));
            }
        }

        private void onClosed(Closure closure) {
            Refusal refusal = Refusal.of(
                    closure.kind() == Closure.Kind.REFUSED ? ErrorCode.UNAVAILABLE : ErrorCode.OUTCOME_UNKNOWN,
                    "The request to the leader at %s failed: %s. Check that node.",
                    address,
                    closure.description());
            settle(index -> Answer.refused(refusal));
        }

        private void settle(IntFunction<Answer<T>> results) {
            attempts.remove(this);
            for (int i = 0; i < asked.size(); i++) {
                TopicPartition partition = asked.get(i);
                Errand errand = unsettled.get(partition);
                if (errand != null && errand.attempt == this) {
                    errand.attempt = null;
                    results.apply(i)
                            .handle(
                                    value -> {
                                        unsettled.remove(partition);
                                        answers.put(partition, value);
                                    },
                                    refusal -> {
                                        mayHaveTakenEffect |= refusal.code() == ErrorCode.OUTCOME_UNKNOWN;
                                        onRefused(partition, errand, refusal);
                                    });
                }
            }
            review();
        }
    }
}
