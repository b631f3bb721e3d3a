package io.keelson.client.session;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.loop.Alarm;
import io.keelson.model.UserText;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The callers that are waiting for a topic to appear in the view. Runs on the client's loop. */
final class TopicLookups {
    /** The watched node may not have heard yet of a change that another node has acknowledged. */
    private static final long GRACE_MILLIS = 500;

    private final ClusterSession session;
    private final Set<Lookup> waiting = new LinkedHashSet<>();

    TopicLookups(ClusterSession session) {
        this.session = session;
    }

    Alarm start(String topic, int partition, long timeoutMillis, Reply<TopicView> reply) {
        Lookup lookup = new Lookup(topic, partition, timeoutMillis, reply);
        waiting.add(lookup);
        lookup.review();
        return lookup::end;
    }

    void review() {
        List.copyOf(waiting).forEach(Lookup::review);
        waiting.stream().findFirst().ifPresent(oldest -> session.heldUpSince(oldest.startMillis, oldest::trouble));
    }

    private final class Lookup {
        private final String topic;
        private final int partition;
        private final Reply<TopicView> reply;
        private final long startMillis = session.loop().nowMillis();
        private final Alarm deadline;
        private long deniedSinceMillis = -1;

        Lookup(String topic, int partition, long timeoutMillis, Reply<TopicView> reply) {
            this.topic = topic;
            this.partition = partition;
            this.reply = reply;
            this.deadline = timeoutMillis >= ClusterSession.FOREVER_MILLIS
                    ? Alarm.NONE
                    : session.loop().schedule(timeoutMillis, () -> fail(trouble()));
        }

        void review() {
            if (!waiting.contains(this)) {
                return;
            }
            session.keepWatching(topic);
            Optional<TopicView> found = session.view()
                    .topic(topic)
                    .filter(view -> partition < view.partitions().size());
            if (found.isPresent()) {
                end();
                reply.succeed(found.get());
            } else if (session.isHopeless()) {
                fail(trouble());
            } else if (denial().isPresent()) {
                failAfterGrace();
            }
        }

        private void failAfterGrace() {
            long nowMillis = session.loop().nowMillis();
            if (deniedSinceMillis < 0) {
                deniedSinceMillis = nowMillis;
            } else if (nowMillis - deniedSinceMillis >= GRACE_MILLIS) {
                fail(trouble());
            }
        }

        private Optional<Trouble> denial() {
            return session.view()
                    .topic(topic)
                    .map(view -> new Trouble(
                            Reason.UNKNOWN_PARTITION,
                            "Topic %s has no partition %s. Use one from 0 to %s."
                                    .formatted(
                                            UserText.quote(topic),
                                            partition,
                                            view.partitions().size() - 1)))
                    .or(() -> session.view()
                            .absenceOf(topic)
                            .filter(refusal -> !refusal.isRetriable())
                            .map(Diagnosis::of));
        }

        Trouble trouble() {
            return denial().orElseGet(() -> session.diagnosis()
                    .ofCluster(session.view().absenceOf(topic).orElse(null)));
        }

        private void fail(Trouble trouble) {
            end();
            boolean isDenied = session.view().topic(topic).isEmpty() && denial().isPresent();
            if (isDenied && waiting.stream().noneMatch(other -> other.topic.equals(topic))) {
                // Mistyped names must not pile up in the watch, and the next look should ask afresh.
                session.view().forget(topic);
            }
            reply.fail(new KeelsonException(trouble.reason(), trouble.message()));
        }

        void end() {
            waiting.remove(this);
            deadline.cancel();
        }
    }
}
