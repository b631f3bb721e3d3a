package io.keelson.server.api.simple;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.broker.Broker;
import io.keelson.broker.ClusterCalls;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Topic;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One call, from its request to its end, which comes once: with its answer, a refusal, or the client's leaving. */
final class Exchange<R> {
    private final Broker broker;
    private final Link<R> link;
    private final List<Runnable> atEnd = new ArrayList<>();
    private Runnable onReady = () -> {};
    private boolean wasAsked;
    private boolean hasEnded;

    Exchange(Broker broker, Link<R> link) {
        this.broker = broker;
        this.link = link;
    }

    @FormatMethod
    static RefusedException invalid(String format, Object... arguments) {
        return new RefusedException(Refusal.of(ErrorCode.INVALID_REQUEST, format, arguments));
    }

    /** @throws RefusedException if the topic has none of that number */
    static PartitionId partitionOf(Topic topic, int index) {
        if (topic.partition(index).isEmpty()) {
            throw invalid(
                    "%s has no partition %d. Give a number from 0 to %d.",
                    topic.name(), index, topic.partitions().size() - 1);
        }
        return new PartitionId(topic.id(), index);
    }

    /** The handler may throw {@link RefusedException}. */
    <Q> Link.Listener<Q> listener(Consumer<Q> handler) {
        return new Link.Listener<>() {
            @Override
            public void onMessage(Q request) {
                if (wasAsked) {
                    abort("This method takes one request.");
                } else {
                    wasAsked = true;
                    guarded(() -> handler.accept(request));
                }
            }

            @Override
            public void onReady() {
                onReady.run();
            }

            @Override
            public void onClosed(Closure closure) {
                end();
            }
        };
    }

    Broker broker() {
        return broker;
    }

    Link<R> link() {
        return link;
    }

    String clusterId() {
        return broker.cluster().view().clusterId();
    }

    Retries retries() {
        return new Retries(this, this::refuse);
    }

    boolean hasEnded() {
        return hasEnded;
    }

    void onReady(Runnable task) {
        onReady = task;
    }

    void atEnd(Runnable task) {
        atEnd.add(task);
    }

    /**
     * Finds the topic as of every change acknowledged so far, if the quorum allows. The task may refuse by throwing.
     */
    void withLatestTopic(String name, boolean createsMissing, Consumer<Topic> task) {
        lookUp(name, createsMissing, retries(), task);
    }

    /** The refusal, unless the partition's topic has been deleted, which says more. */
    Refusal orDeletion(Refusal refusal, PartitionId partition) {
        return broker.cluster().view().image().liveTopic(partition.topic()).isPresent()
                ? refusal
                : new Refusal(
                        ErrorCode.UNKNOWN_TOPIC,
                        "The topic has been deleted. A new one of its name has none of its records.");
    }

    void answer(R response) {
        link.send(response);
        finish();
    }

    void finish() {
        link.close();
        end();
    }

    void refuse(Refusal why) {
        link.refuse(why);
        end();
    }

    void abort(String reason) {
        link.abort(reason);
        end();
    }

    void guarded(Runnable task) {
        try {
            if (!hasEnded) {
                task.run();
            }
        } catch (RefusedException refused) {
            refuse(refused.refusal());
        }
    }

    private void lookUp(String name, boolean createsMissing, Retries retries, Consumer<Topic> task) {
        ClusterCalls cluster = broker.cluster();
        cluster.lookUp(
                List.of(name),
                createsMissing,
                lookup -> cluster.topics()
                        .named(name)
                        .ifPresentOrElse(
                                topic -> guarded(() -> task.accept(topic)),
                                () -> retries.after(
                                        cluster.topics().objectionTo(name).orElseGet(() -> lookup.whyAbsent(name)),
                                        () -> lookUp(name, createsMissing, retries, task))));
    }

    private void end() {
        if (!hasEnded) {
            hasEnded = true;
            atEnd.forEach(Runnable::run);
        }
    }
}
