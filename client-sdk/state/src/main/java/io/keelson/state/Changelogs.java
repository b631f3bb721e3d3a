package io.keelson.state;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.EndOffset;
import io.keelson.client.IsolationLevel;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetReset;
import io.keelson.client.Reason;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.client.threaded.Reach;
import io.keelson.model.Limits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks a processor's topics against each other, and creates the changelogs that are missing. */
final class Changelogs {
    private static final Duration POLL = Duration.ofMillis(100);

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
                            ("The changelog %s is not compacted, so retention would delete live keys. Set"
                                            + " its cleanup.policy to compact.")
                                    .formatted(changelog.name()));
                }
            }
        }
        return count;
    }

    /** A group that has lost its offsets, and kept its stores, would apply all its input to them again. */
    static void requireOffsets(ProcessorOptions options, int count, Consumer<?, ?> member, Reach reach) {
        List<TopicPartition> inputs = partitionsOf(options.inputs().stream(), count);
        List<TopicPartition> changelogs = partitionsOf(
                options.stores().stream()
                        .filter(Store::isLogged)
                        .map(store -> store.changelogOf(options.application())),
                count);
        // The offsets are asked for again, since another instance may have made the first commit meanwhile.
        if (member.committed(inputs).isEmpty()
                && holdRecords(changelogs, reach)
                && member.committed(inputs).isEmpty()
                && !hasOtherOffsets(options.application(), reach)) {
            throw new KeelsonException(
                    Reason.NO_POSITION,
                    ("The changelogs of %s hold state, and its group has no offsets, as after"
                                    + " offsets.retention.minutes with no instance running. It would count"
                                    + " its input again."
                                    + " Say where to go on with `keelson group seek %s --topic %s --to"
                                    + " ...`, or delete the"
                                    + " changelogs to start anew.")
                            .formatted(
                                    options.application(),
                                    options.application(),
                                    options.inputs().get(0)));
        }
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

    private static boolean holdRecords(List<TopicPartition> partitions, Reach reach) {
        try (Consumer<byte[], byte[]> reader = reach.consumer()
                .isolationLevel(IsolationLevel.READ_COMMITTED)
                .autoOffsetReset(OffsetReset.EARLIEST)
                .build()) {
            Map<TopicPartition, EndOffset> ends = reader.endOffsets(partitions);
            reader.assign(partitions);
            while (ends.entrySet().stream()
                    .anyMatch(end -> reader.position(end.getKey()).offset()
                            < end.getValue().offset())) {
                if (!reader.poll(POLL).isEmpty()) {
                    return true;
                }
            }
            return false;
        }
    }

    /** As when an upgrade has changed all the inputs. */
    private static boolean hasOtherOffsets(String group, Reach reach) {
        try (Admin admin = reach.admin().build()) {
            return admin.describeGroup(group).partitions().stream()
                    .anyMatch(progress -> progress.committedOffset().isPresent());
        } catch (KeelsonException failure) {
            if (failure.reason() != Reason.UNKNOWN_GROUP) {
                throw failure;
            }
            return false;
        }
    }

    private static List<TopicPartition> partitionsOf(Stream<String> topics, int count) {
        return topics.flatMap(topic -> IntStream.range(0, count).mapToObj(number -> new TopicPartition(topic, number)))
                .toList();
    }
}
