package io.keelson.client.fetch;

import io.keelson.client.KeelsonException;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import io.keelson.loop.Deferred;
import io.keelson.model.Address;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Asks leaders for offsets until they answer, with one call to each for many partitions. Runs on the loop. */
final class OffsetSearches {
    /** Long enough for a new leader to learn its high watermark. */
    private static final long EXACT_END_PATIENCE_MILLIS = 2000;

    private static final int MAX_QUERIES_PER_CALL = 1000;

    private final ClusterSession session;
    private final Isolation isolation;
    private final Set<Search> searches = new LinkedHashSet<>();
    private final Deferred dispatch;
    private final Backoff backoff;

    OffsetSearches(ClusterSession session, Isolation isolation) {
        this.isolation = isolation;
        this.session = session;
        this.dispatch = new Deferred(session.loop(), this::dispatch);
        this.backoff = session.backoff(this::dispatch);
        session.onMetadata(dispatch::request);
        session.observe(() -> searches.stream()
                .findFirst()
                .ifPresent(oldest -> session.heldUpSince(oldest.startMillis, oldest::trouble)));
    }

    /** The reply is empty if no record is as late as the time asked for. It never comes before this returns. */
    Search start(TopicPartition partition, TopicId topicId, OffsetTarget target, Reply<Optional<FoundOffset>> reply) {
        if (searches.isEmpty()) {
            backoff.reset();
        }
        Search search = new Search(partition, topicId, target, reply);
        searches.add(search);
        dispatch.request();
        return search;
    }

    Optional<Trouble> troubleIn(TopicPartition partition) {
        return searches.stream()
                .filter(search -> search.partition.equals(partition))
                .findFirst()
                .map(Search::trouble);
    }

    private void dispatch() {
        Map<Address, List<Search>> byLeader = new LinkedHashMap<>();
        for (Search search : List.copyOf(searches)) {
            if (session.view().topic(search.partition.topic(), search.topicId).isEmpty()) {
                search.fail(Diagnosis.topicDeleted(search.partition.topic()));
                continue;
            }
            session.view()
                    .leaderOf(search.partition)
                    .filter(leader -> search.question == null || !search.question.address.equals(leader))
                    .ifPresent(leader -> byLeader.computeIfAbsent(leader, address -> new ArrayList<>())
                            .add(search));
        }
        byLeader.forEach((leader, all) -> {
            for (int from = 0; from < all.size(); from += MAX_QUERIES_PER_CALL) {
                new Question(leader, all.subList(from, Math.min(all.size(), from + MAX_QUERIES_PER_CALL))).ask();
            }
        });
    }

    /** One call. Its answer counts only for the searches that have not moved on to another leader. */
    private final class Question {
        private final Address address;
        private final List<Search> asked;

        Question(Address address, List<Search> asked) {
            this.address = address;
            this.asked = asked;
        }

        void ask() {
            ListOffsetsRequest.Builder request = ListOffsetsRequest.newBuilder();
            for (Search search : asked) {
                search.question = this;
                request.addQueries(search.target.queryIn(
                        new PartitionId(search.topicId, search.partition.partition()), isolation));
            }
            new Call<>(this::onResponse, this::onClosed)
                    .start(
                            session.loop(),
                            session.dialer(),
                            address,
                            Route.LIST_OFFSETS,
                            request.build(),
                            session.options().requestTimeoutMillis());
        }

        private void onResponse(ListOffsetsResponse response) {
            if (response.getAnswersCount() == asked.size()) {
                answer(response::getAnswers);
            } else {
                onClosed(new Closure(Closure.Kind.ABORTED, "it answered other questions than were asked"));
            }
        }

        private void onClosed(Closure closure) {
            Refusal refusal = Refusal.of(
                    ErrorCode.UNAVAILABLE,
                    "The request to the leader at %s failed: %s.",
                    address,
                    closure.description());
            answer(index ->
                    OffsetAnswer.newBuilder().setFailure(refusal.toProto()).build());
        }

        private void answer(IntFunction<OffsetAnswer> answers) {
            for (int i = 0; i < asked.size(); i++) {
                Search search = asked.get(i);
                if (search.question == this && searches.contains(search)) {
                    search.question = null;
                    search.onAnswer(answers.apply(i));
                }
            }
        }
    }

    /** The search for one offset in one partition. */
    final class Search {
        private final TopicPartition partition;
        private final TopicId topicId;
        private final OffsetTarget target;
        private final Reply<Optional<FoundOffset>> reply;
        private final long startMillis = session.loop().nowMillis();
        private @Nullable Question question;
        private @Nullable Refusal lastRefusal;
        private long inexactSinceMillis = Long.MAX_VALUE;

        private Search(
                TopicPartition partition, TopicId topicId, OffsetTarget target, Reply<Optional<FoundOffset>> reply) {
            this.partition = partition;
            this.topicId = topicId;
            this.target = target;
            this.reply = reply;
        }

        Trouble trouble() {
            return session.diagnosis().ofRead(partition, lastRefusal);
        }

        /** Returns whether the search was still going. */
        boolean cancel() {
            return searches.remove(this);
        }

        private void onAnswer(OffsetAnswer answer) {
            if (!answer.hasFailure()) {
                cancel();
                reply.succeed(Optional.of(new FoundOffset(answer.getOffset(), answer.getTimestampMillis(), true))
                        .filter(found -> answer.hasOffset() || target.kind() != OffsetTarget.Kind.TIME));
                return;
            }
            lastRefusal = Refusal.from(answer.getFailure());
            if (!lastRefusal.isRetriable()) {
                fail(Diagnosis.of(partition, lastRefusal));
            } else if (answer.hasKnownHighWatermark() && settlesForLess()) {
                cancel();
                reply.succeed(Optional.of(new FoundOffset(answer.getKnownHighWatermark(), 0, false)));
            } else {
                backoff.start();
            }
        }

        private boolean settlesForLess() {
            long nowMillis = session.loop().nowMillis();
            inexactSinceMillis = Math.min(inexactSinceMillis, nowMillis);
            return target.equals(OffsetTarget.KNOWN_END) && nowMillis - inexactSinceMillis >= EXACT_END_PATIENCE_MILLIS;
        }

        private void fail(Trouble why) {
            if (cancel()) {
                reply.fail(new KeelsonException(why.reason(), why.message()));
            }
        }
    }
}
