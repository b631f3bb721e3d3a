package io.keelson.client.produce;

import io.keelson.batch.RecordBatch;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.NewProducerIdRequest;
import io.keelson.proto.v1.NewProducerIdResponse;
import io.keelson.wire.Route;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Gets the producer's id from the cluster, and another when a partition has used up its epochs. Runs on the loop. */
final class ProducerIds {
    private final ClusterSession session;
    private final Runnable onIssued;
    private final Backoff backoff;
    private long latest = RecordBatch.NO_PRODUCER_ID;
    private @Nullable AnyNodeCall<?, ?> call;
    private @Nullable Refusal lastRefusal;

    ProducerIds(ClusterSession session, Runnable onIssued) {
        this.session = session;
        this.onIssued = onIssued;
        this.backoff = session.backoff(onIssued);
    }

    /** An id other than this one. If there is none yet, one is asked for. */
    OptionalLong otherThan(long usedUp) {
        if (latest != usedUp) {
            return OptionalLong.of(latest);
        }
        if (call == null && !backoff.isWaiting()) {
            AnyNodeCall<NewProducerIdRequest, NewProducerIdResponse> request = new AnyNodeCall<>(
                    session,
                    Route.NEW_PRODUCER_ID,
                    NewProducerIdRequest.getDefaultInstance(),
                    response -> response.hasProducerId() ? Optional.empty() : Optional.of(response.getFailure()),
                    Reply.of(this::onResponse, failure -> onFailure()));
            call = request;
            request.start(session.options().apiTimeoutMillis());
        }
        return OptionalLong.empty();
    }

    /** Why no id has come. */
    @Nullable
    Refusal lastRefusal() {
        if (call != null && call.lastRefusal() != null) {
            return call.lastRefusal();
        }
        // A denial fails batches, so it must not outlast the next attempt.
        return lastRefusal != null && lastRefusal.isDenial() && !backoff.isWaiting() ? null : lastRefusal;
    }

    void close() {
        backoff.reset();
        if (call != null) {
            call.end();
        }
    }

    private void onResponse(NewProducerIdResponse response) {
        call = null;
        lastRefusal = null;
        latest = response.getProducerId();
        onIssued.run();
    }

    /** Batches have their own deadlines. Those still waiting after the back-off ask again. */
    private void onFailure() {
        lastRefusal = lastRefusal();
        call = null;
        backoff.start();
    }
}
