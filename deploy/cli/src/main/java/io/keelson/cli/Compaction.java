package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.client.FollowerDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A compaction that was asked for, followed through changes of leader until the in-sync replicas have done it. */
final class Compaction {
    /** A call of the admin client. */
    interface Question extends Function<Collection<TopicPartition>, List<StorageDescription>> {}

    /**
     * One partition.
     *
     * @param asked the answer of the leader that was asked last
     * @param earlierBytes what the leaders before it were seen to reclaim
     */
    private record Job(StorageDescription asked, StorageDescription latest, long earlierBytes) {
        List<Integer> busyNodes() {
            return latest.replicasYetToCompact(asked.compactionTargetOffset());
        }

        long reclaimedBytes() {
            return earlierBytes + latest.reclaimedBytes() - asked.reclaimedBytes();
        }

        double doneBytes() {
            boolean isLeaderDone = !busyNodes().contains(latest.leader());
            return asked.sizeBytes()
                    * (isLeaderDone ? 1 : latest.compactionProgress().orElse(0));
        }
    }

    private final Question compact;
    private final Question describe;
    private final Map<TopicPartition, Job> jobs = new TreeMap<>();

    /** Asks for it. */
    Compaction(Question compact, Question describe, List<TopicPartition> partitions) {
        this.compact = compact;
        this.describe = describe;
        ask(partitions);
    }

    /** Looks again at the partitions that are not done. */
    void refresh() {
        List<TopicPartition> forgotten = new ArrayList<>();
        for (StorageDescription now : describe.apply(
                unfinished().map(job -> job.latest.topicPartition()).toList())) {
            Job job = requireNonNull(jobs.get(now.topicPartition()));
            // A leader lowers its target when the topic stops being compacted. Asking again brings that to light.
            if (now.leaderEpoch() != job.asked.leaderEpoch()
                    || now.compactionTargetOffset() < job.asked.compactionTargetOffset()) {
                forgotten.add(now.topicPartition());
            } else {
                jobs.put(now.topicPartition(), new Job(job.asked, now, job.earlierBytes));
            }
        }
        if (!forgotten.isEmpty()) {
            ask(forgotten);
        }
    }

    boolean isDone() {
        return unfinished().findAny().isEmpty();
    }

    /** From 0 to 1: how far the leaders are, each weighted by the size of its log. */
    double progress() {
        long allBytes =
                jobs.values().stream().mapToLong(job -> job.asked.sizeBytes()).sum();
        return jobs.values().stream().mapToDouble(Job::doneBytes).sum() / Math.max(1, allBytes);
    }

    long reclaimedBytes() {
        return jobs.values().stream().mapToLong(Job::reclaimedBytes).sum();
    }

    long sizeBytes() {
        return jobs.values().stream().mapToLong(job -> job.latest.sizeBytes()).sum();
    }

    List<Integer> busyNodes() {
        return jobs.values().stream()
                .flatMap(job -> job.busyNodes().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** The nodes with a replica that is not waited for. */
    List<Integer> absentNodes() {
        return jobs.values().stream()
                .flatMap(job -> job.latest.followers().stream())
                .filter(follower -> !follower.isInSync())
                .map(FollowerDescription::nodeId)
                .distinct()
                .sorted()
                .toList();
    }

    List<String> holds() {
        return StorageReport.holds(jobs.values().stream().map(Job::latest).toList());
    }

    List<String> holdsOfUnfinished() {
        return StorageReport.holds(unfinished().map(Job::latest).toList());
    }

    private Stream<Job> unfinished() {
        return jobs.values().stream().filter(job -> !job.busyNodes().isEmpty());
    }

    private void ask(List<TopicPartition> partitions) {
        for (StorageDescription answer : compact.apply(partitions)) {
            Job earlier = jobs.get(answer.topicPartition());
            jobs.put(answer.topicPartition(), new Job(answer, answer, earlier == null ? 0 : earlier.reclaimedBytes()));
        }
    }
}
