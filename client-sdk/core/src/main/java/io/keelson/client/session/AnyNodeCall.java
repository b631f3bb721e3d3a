package io.keelson.client.session;

import static java.util.Objects.requireNonNull;

import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Trouble;
import io.keelson.loop.Alarm;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import io.keelson.wire.Route;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that any node can answer, tried until it succeeds, is refused for good or runs out of time. It goes to the
 * node whose metadata is being watched, since that one is known to be alive. Runs on the client's loop.
 *
 * <p>It fails with {@link OutcomeUnknownException} if any attempt may have taken effect, and otherwise with
 * {@link NotWrittenException}.
 */
public final class AnyNodeCall<Q, R> {
    /** Longer than an election takes, and short enough for a person who is waiting. */
    private static final long NO_QUORUM_PATIENCE_MILLIS = 3000;

    private final ClusterSession session;
    private final Route<Q, R> route;
    private final Supplier<Q> requests;
    private final Function<R, Optional<Failure>> failureOf;
    private final Reply<R> reply;
    private final Backoff backoff;
    private final Runnable observer = this::review;

    private Alarm deadline = Alarm.NONE;
    private @Nullable Attempt attempt;
    private @Nullable Refusal lastRefusal;
    private long noQuorumSinceMillis = -1;
    private long heldUpSinceMillis = Long.MAX_VALUE;
    private long startMillis;
    private long timeoutMillis;
    private boolean mayHaveTakenEffect;
    private boolean ended;

    private record Attempt(Address address, Call<?> call, long startMillis) {}

    public AnyNodeCall(
            ClusterSession session,
            Route<Q, R> route,
            Q request,
            Function<R, Optional<Failure>> failureOf,
            Reply<R> reply) {
        this(session, () -> request, route, failureOf, reply);
    }

    private AnyNodeCall(
            ClusterSession session,
            Supplier<Q> requests,
            Route<Q, R> route,
            Function<R, Optional<Failure>> failureOf,
            Reply<R> reply) {
        this.session = session;
        this.route = route;
        this.requests = requests;
        this.failureOf = failureOf;
        this.reply = reply;
        this.backoff = session.backoff(this::review);
    }

    /** A call that makes its request anew as it sends each attempt. */
    public static <Q, R> AnyNodeCall<Q, R> renewing(
            ClusterSession session,
            Route<Q, R> route,
            Supplier<Q> requests,
            Function<R, Optional<Failure>> failureOf,
            Reply<R> reply) {
        return new AnyNodeCall<>(session, requests, route, failureOf, reply);
    }

    public void start(long timeoutMillis) {
        this.startMillis = session.loop().nowMillis();
        this.timeoutMillis = timeoutMillis;
        deadline = session.loop().schedule(timeoutMillis, () -> fail(trouble()));
        session.observe(observer);
        review();
    }

    /** The refusal of the last attempt that a node answered. */
    public @Nullable Refusal lastRefusal() {
        return lastRefusal;
    }

    public boolean hasEnded() {
        return ended;
    }

    private void review() {
        if (ended) {
            return;
        }
        if (session.watchedNode().isEmpty() || waitsForCoordinator()) {
            heldUpSinceMillis = Math.min(heldUpSinceMillis, session.loop().nowMillis());
            session.heldUpSince(heldUpSinceMillis, this::trouble);
        }
        if (session.isHopeless()) {
            fail(trouble());
        } else if (attempt == null && !backoff.isWaiting() && !isRefusedForGood()) {
            session.watchedNode().ifPresent(this::send);
        } else if (attempt != null && session.hasGoneQuiet(attempt.address)) {
            attempt.call.cancel();
            onClosed(new Closure(Closure.Kind.BROKEN, "the node stopped answering"));
        }
    }

    private boolean isRefusedForGood() {
        return lastRefusal != null
                && !mayHaveTakenEffect
                && Backoff.isTooLate(session.loop().nowMillis() - startMillis, timeoutMillis);
    }

    private boolean waitsForCoordinator() {
        return lastRefusal != null
                && switch (lastRefusal.code()) {
                    case COORDINATOR_UNAVAILABLE, OFFSETS_PENDING, INSTANCE_ID_IN_USE -> true;
                    default -> false;
                };
    }

    private void send(Address address) {
        Call<R> call = new Call<>(this::onReply, this::onClosed);
        attempt = new Attempt(address, call, session.loop().nowMillis());
        call.start(
                session.loop(),
                session.dialer(),
                address,
                route,
                requests.get(),
                session.options().requestTimeoutMillis());
    }

    private void onReply(R response) {
        long attemptMillis = requireNonNull(attempt).startMillis;
        attempt = null;
        Optional<Refusal> refused = failureOf.apply(response).map(Refusal::from);
        if (refused.isEmpty()) {
            end();
            reply.succeed(response);
            return;
        }
        Refusal refusal = refused.get();
        lastRefusal = refusal;
        mayHaveTakenEffect |=
                refusal.code() == ErrorCode.OUTCOME_UNKNOWN || refusal.code() == ErrorCode.COORDINATOR_UNAVAILABLE;
        if (!refusal.isRetriable() || hasWaitedForQuorum(refusal, attemptMillis)) {
            fail(Diagnosis.of(refusal));
        } else {
            retry();
        }
    }

    /** Never on the first such refusal, since only that one node may be cut off. */
    private boolean hasWaitedForQuorum(Refusal refusal, long attemptMillis) {
        if (refusal.code() != ErrorCode.NO_QUORUM) {
            return false;
        }
        if (noQuorumSinceMillis < 0) {
            noQuorumSinceMillis = attemptMillis;
            return false;
        }
        return session.loop().nowMillis() - noQuorumSinceMillis >= NO_QUORUM_PATIENCE_MILLIS;
    }

    private void onClosed(Closure closure) {
        Address address = requireNonNull(attempt).address;
        attempt = null;
        mayHaveTakenEffect |= closure.mayHaveArrived();
        lastRefusal = Refusal.of(
                ErrorCode.UNAVAILABLE,
                "The request to %s failed: %s. Check that node.",
                address,
                closure.description());
        retry();
    }

    private void retry() {
        session.tryAnotherNode();
        backoff.start();
    }

    private Trouble trouble() {
        return session.diagnosis().ofCluster(lastRefusal);
    }

    private void fail(Trouble trouble) {
        boolean isUnknown = mayHaveTakenEffect || attempt != null;
        end();
        reply.fail(
                isUnknown
                        ? new OutcomeUnknownException(trouble.reason(), trouble.message())
                        : new NotWrittenException(trouble.reason(), trouble.message()));
    }

    /** Stops trying, with no reply. */
    public void end() {
        ended = true;
        deadline.cancel();
        backoff.reset();
        session.stopObserving(observer);
        if (attempt != null) {
            attempt.call.cancel();
        }
    }
}
