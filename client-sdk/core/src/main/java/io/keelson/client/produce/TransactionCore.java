package io.keelson.client.produce;

import io.keelson.client.KeelsonException;
import io.keelson.client.Trouble;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A producer's hold on its transactional id, which runs one {@link Transaction} after another. Get it from
 * {@link ProducerCore#transactions}. It never waits, and runs on the loop.
 */
public final class TransactionCore {
    private final ClusterSession session;
    private final ProducerCore producer;
    private final InitTransactionsRequest claim;
    private final Set<AnyNodeCall<?, ?>> claims = new LinkedHashSet<>();
    private @Nullable TransactionRef first;
    private @Nullable Transaction latest;
    private @Nullable Trouble shutBy;

    TransactionCore(ClusterSession session, ProducerCore producer, String transactionalId, int timeoutMillis) {
        this.session = session;
        this.producer = producer;
        this.claim = InitTransactionsRequest.newBuilder()
                .setTransactionalId(transactionalId)
                .setTimeoutMillis(timeoutMillis)
                .setInstance(TopicId.random(session.random()).toProto())
                .build();
    }

    /**
     * Takes the transactional id over, which fences its earlier holder and ends what that one left open. Call it again
     * after a failure. Once it has succeeded it does nothing more, so a fenced producer cannot take the id back.
     */
    public void init(long timeoutMillis, Reply<Boolean> reply) {
        if (first != null) {
            reply.succeed(true);
            return;
        }
        AnyNodeCall<InitTransactionsRequest, InitTransactionsResponse> call = new AnyNodeCall<>(
                session,
                Route.INIT_TRANSACTIONS,
                claim,
                response -> response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty(),
                Reply.of(
                        response -> {
                            first = first != null ? first : response.getNext();
                            reply.succeed(true);
                        },
                        failure -> reply.fail(new KeelsonException(failure.reason(), failure.getMessage()))));
        claims.removeIf(AnyNodeCall::hasEnded);
        claims.add(call);
        call.start(timeoutMillis);
    }

    /**
     * Starts a transaction, of which the cluster hears with its first write.
     *
     * @throws KeelsonException if the producer is fenced or closed, and so can never start another
     * @throws IllegalStateException before {@link #init} has succeeded, or while the last transaction has not ended
     */
    public Transaction begin() {
        if (shutBy != null) {
            throw new KeelsonException(shutBy.reason(), shutBy.message());
        }
        if (first == null) {
            throw new IllegalStateException(
                    "This producer does not hold its transactional.id yet. Call initTransactions first.");
        }
        latest = new Transaction(session, producer, latest == null ? first : latest.successor());
        return latest;
    }

    /** Refuses to begin, and runs the task once any open transaction is aborted, or that has been given up. */
    void finish(Trouble why, Runnable done) {
        shutBy = why;
        if (latest == null) {
            done.run();
        } else {
            latest.abort(
                    session.options().requestTimeoutMillis(), Reply.of(outcome -> done.run(), failure -> done.run()));
        }
    }

    /** Stops all calls, with no replies. */
    void close(Trouble why) {
        shutBy = why;
        claims.forEach(AnyNodeCall::end);
        if (latest != null) {
            latest.close(why);
        }
    }
}
