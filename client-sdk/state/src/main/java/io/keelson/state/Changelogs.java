package io.keelson.state;

import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicDescription;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.model.Limits;
import java.util.List;

/** Checks a processor's topics against each other, and creates the changelogs that are missing. */
final class Changelogs {
    private Changelogs() {}

    /** Returns how many partitions each has. */
    static int prepare(Admin admin, ProcessorOptions options) {
        List<TopicDescription> inputs = admin.describeTopics(options.inputs());
        TopicDescription first = inputs.get(0);
        int count = first.partitions().size();
        if (count > Limits.MAX_STATEFUL_PARTITIONS) {
            throw new KeelsonException(
                    Reason.INVALID_REQUEST,
                    "%s has %d partitions, and a processor takes at most %d. Copy it to a topic with fewer."
                            .formatted(first.name(), count, Limits.MAX_STATEFUL_PARTITIONS));
        }
        inputs.forEach(input -> requireAlike(first, input));
        for (Store<?, ?> store : options.stores()) {
            if (store.isLogged()) {
                TopicDescription changelog =
                        OwnTopics.ensure(admin, store.changelogToCreate(options.application(), count));
                requireAlike(first, changelog);
                if (!OwnTopics.isCompacted(changelog)) {
                    throw new KeelsonException(
                            Reason.WRONG_CLEANUP_POLICY,
                            "The changelog %s is not compacted, so retention would delete live keys. Set its cleanup.policy to compact."
                                    .formatted(changelog.name()));
                }
            }
        }
        return count;
    }

    static KeelsonException mismatch(String cause) {
        return new KeelsonException(
                Reason.INVALID_REQUEST,
                cause + " A key must have the same partition in each input and changelog. Give them all as many with"
                        + " `keelson topic alter`, if the state of keys that move may stay behind, or else start a new"
                        + " application.");
    }

    private static void requireAlike(TopicDescription one, TopicDescription other) {
        if (one.partitions().size() != other.partitions().size()) {
            throw mismatch("%s has %d partitions, and %s has %d."
                    .formatted(
                            one.name(),
                            one.partitions().size(),
                            other.name(),
                            other.partitions().size()));
        }
    }
}
