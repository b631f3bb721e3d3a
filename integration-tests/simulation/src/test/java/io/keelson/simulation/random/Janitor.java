package io.keelson.simulation.random;

import io.keelson.chaos.history.Allowances;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.Reply;
import io.keelson.loop.Loop;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import io.keelson.simulation.ReplicaFiles;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An operator who trims and compacts the run's topic, changes its policy, and at last sees its clean-up through. */
final class Janitor {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final long SHORT_MILLIS = 10_000;

    private final SimulatedCluster cluster;
    private final Allowances allowances;
    private final Plan plan;
    private final Dice dice;
    private final Tally tally;
    private final Loop loop;
    private final AdminCore admin;
    private boolean active = true;
    private int unanswered;

    Janitor(SimulatedCluster cluster, Plan plan, Dice dice, Tally tally) {
        ClientContext client = cluster.newClient("janitor");
        this.cluster = cluster;
        this.allowances = cluster.history().allowances();
        this.plan = plan;
        this.dice = dice;
        this.tally = tally;
        this.loop = client.loop();
        this.admin = new AdminCore(cluster.openSession(client));
        Stream.of("trims", "requests to compact", "changes of policy").forEach(what -> tally.add(what, 0));
        if (plan.policy().cleans()) {
            actSoon();
        }
    }

    void stop() {
        active = false;
    }

    /** Requires of a healed and quiet cluster that every replica gets through all the clean-up that is due. */
    void finish() {
        cluster.runUntil("the janitor has had every answer", () -> unanswered == 0);
        // After a jump, what is due depends on whose clock stamped it.
        boolean clocksAreTrue = !plan.faults().contains(Fault.CLOCK_JUMP);
        Settings topic = cluster.metadata().topic(Clients.TOPIC).orElseThrow().settings();
        if (!plan.policy().cleans()) {
            return;
        }
        List<CleanupPolicy> policy = topic.get(TopicSettings.CLEANUP_POLICY);
        if (policy.contains(CleanupPolicy.COMPACT)
                && (clocksAreTrue || topic.get(TopicSettings.MIN_COMPACTION_LAG_MS) == 0)) {
            awaitEveryLog("is compacted", log -> log.compactedEndOffset() == log.endOffset(), this::compactAll);
            if (clocksAreTrue && topic.get(TopicSettings.DELETE_RETENTION_MS) < SHORT_MILLIS) {
                awaitEveryLog("has lost its tombstones", log -> !log.hasTombstones(), () -> {});
            }
        }
    }

    /** The same for retention, which leaves the history nothing to check. */
    void awaitExpiry() {
        Settings topic = cluster.metadata().topic(Clients.TOPIC).orElseThrow().settings();
        if (plan.policy().cleans()
                && !plan.faults().contains(Fault.CLOCK_JUMP)
                && topic.get(TopicSettings.CLEANUP_POLICY).contains(CleanupPolicy.DELETE)
                && topic.get(TopicSettings.RETENTION_MS) >= 0) {
            awaitEveryLog("has expired", log -> log.batches().isEmpty(), () -> {});
        }
    }

    private void awaitEveryLog(String what, Predicate<ReplicaFiles.Stored> isDone, Runnable urge) {
        cluster.runUntilSeen("every log " + what, () -> {
            urge.run();
            return cluster.partitionsOf(Clients.TOPIC).stream()
                    .flatMap(partition -> partition.storedLogs().stream())
                    .allMatch(isDone);
        });
    }

    private void compactAll() {
        List<TopicPartition> all = cluster.partitionsOf(Clients.TOPIC).stream()
                .map(SimulatedPartition::name)
                .toList();
        loop.execute(() -> admin.compact(all, Reply.of(done -> {}, failure -> {})));
    }

    private void actSoon() {
        loop.schedule(dice.anyScale(100, 4000), () -> {
            if (active) {
                act(new TopicPartition(Clients.TOPIC, dice.between(0, plan.partitions() - 1)));
                actSoon();
            }
        });
    }

    private void act(TopicPartition partition) {
        if (plan.policy().changes() && dice.oneIn(2)) {
            Map<String, String> settings = Policy.drawSettings(dice);
            LOG.info("=== changing to {}", settings);
            allowances.allow(Clients.TOPIC, settings);
            admin.alterTopic(
                    new TopicChange(Clients.TOPIC, OptionalInt.empty(), settings, Set.of()),
                    counted("changes of policy", done -> {}));
        } else if (dice.oneIn(2)) {
            LOG.info("=== compacting {}", partition);
            admin.compact(List.of(partition), counted("requests to compact", done -> {}));
        } else {
            // Now and then it is the very end, or past it.
            long endOffset = cluster.history().writes().acknowledgedEndOffset(partition);
            long offset = dice.oneIn(4) ? endOffset + dice.below(3) : dice.below(endOffset + 1);
            LOG.info("=== trimming {} to {}", partition, offset);
            allowances.allowTrim(partition, offset);
            admin.trim(
                    Map.of(partition, offset),
                    counted("trims", starts -> allowances.confirmTrim(partition, starts.get(partition))));
        }
    }

    private <T> Reply<T> counted(String what, Consumer<T> then) {
        unanswered++;
        return Reply.of(
                result -> {
                    unanswered--;
                    tally.add(what, 1);
                    then.accept(result);
                },
                failure -> unanswered--);
    }
}
