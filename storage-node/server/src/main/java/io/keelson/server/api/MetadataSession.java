package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.ClusterCalls;
import io.keelson.broker.Lookup;
import io.keelson.broker.access.Throttle;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.WatchMetadataRequest;
import io.keelson.proto.v1.WatchMetadataResponse;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.Topic;
import io.keelson.security.Measure;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One client's watch of the metadata. It sends the latest state rather than every change, so a client that reads slowly
 * costs one message.
 */
final class MetadataSession implements Link.Listener<WatchMetadataRequest> {
    private static final int FIRST_ANSWER_DEBT_MILLIS = 10_000;

    private final ClusterCalls cluster;
    private final Throttle throttle;
    private final Link<WatchMetadataResponse> link;
    private final Heartbeat<WatchMetadataResponse> out;
    private final Runnable onChange = this::onChange;
    private final Runnable onTurn = this::answerNext;
    private final Deque<WatchMetadataRequest> unanswered = new ArrayDeque<>();
    private WatchMetadataRequest watched = WatchMetadataRequest.getDefaultInstance();
    private @Nullable Lookup lookup;
    private boolean lookingUp;
    private List<Object> sent = List.of();
    private boolean closed;

    MetadataSession(Broker broker, Link<WatchMetadataResponse> link) {
        this.cluster = broker.cluster();
        this.throttle = broker.throttle();
        this.link = link;
        this.out = new Heartbeat<>(
                broker.loop(), link, WatchMetadataResponse.getDefaultInstance(), this::lookAgainIfUnsure);
        cluster.watch(onChange);
    }

    @Override
    public void onMessage(WatchMetadataRequest request) {
        if (request.getTopicsCount() > ClientApi.MAX_TOPICS) {
            link.abort(ClientApi.tooManyTopics());
            end();
            return;
        }
        unanswered.add(request);
        link.pause();
        answerNext();
    }

    @Override
    public void onReady() {
        sendIfChanged();
        answerNext();
    }

    @Override
    public void onClosed(Closure closure) {
        end();
    }

    private void answerNext() {
        if (closed || lookingUp || !link.isReady() || isHeldBack()) {
            return;
        }
        WatchMetadataRequest request = unanswered.poll();
        if (request == null) {
            link.resume();
        } else {
            throttle.charge(Measure.REQUEST_RATE, 1);
            lookUp(request, true);
        }
    }

    /** A client that waited long for its first answer would take the node for one that has no cluster. */
    private boolean isHeldBack() {
        return (lookup != null || throttle.delayMillis(Measure.REQUEST_RATE) > FIRST_ANSWER_DEBT_MILLIS)
                && throttle.holds(Measure.REQUEST_RATE, onTurn);
    }

    private void lookUp(WatchMetadataRequest request, boolean mustAnswer) {
        lookingUp = true;
        cluster.lookUp(request.getTopicsList(), request.getCreateMissing(), found -> {
            lookingUp = false;
            watched = request;
            lookup = found;
            if (mustAnswer) {
                send(found);
            }
            sendIfChanged();
            answerNext();
        });
    }

    private void onChange() {
        sendIfChanged();
        lookAgainIfUnsure();
    }

    /**
     * A topic whose absence was not certain may exist after all, or may now be created. The end of a look-up must not
     * call this: a refusal can come at once, and would be asked for again without end.
     */
    private void lookAgainIfUnsure() {
        Lookup last = lookup;
        if (last == null || lookingUp || cluster.view().controllerId().isEmpty()) {
            return;
        }
        if (last.staleness().isPresent() || last.notCreated().values().stream().anyMatch(Refusal::isRetriable)) {
            lookUp(watched, false);
        }
    }

    private void sendIfChanged() {
        if (lookup != null && link.isReady() && !sources(lookup).equals(sent)) {
            send(lookup);
        }
    }

    private void send(Lookup found) {
        sent = sources(found);
        out.send(WatchMetadataResponse.newBuilder()
                .setMetadata(Descriptions.metadata(cluster, watched.getTopicsList(), found))
                .build());
    }

    /** All that the metadata is made from. Images share what has not changed, so these are quick to compare. */
    private List<Object> sources(Lookup found) {
        ClusterView view = cluster.view();
        List<Optional<Topic>> topics =
                watched.getTopicsList().stream().map(cluster.topics()::named).toList();
        return List.of(
                view.controllerId(),
                view.voters(),
                view.reachable(),
                view.image().nodes(),
                view.image().security().permissions(),
                topics,
                found);
    }

    private void end() {
        closed = true;
        lookup = null;
        out.stop();
        cluster.unwatch(onChange);
    }
}
