package io.keelson.simulation.random;

import io.keelson.chaos.bank.BankTopics;
import io.keelson.chaos.history.Findings;
import io.keelson.chaos.history.HistoryChecker;
import io.keelson.chaos.history.Outcome;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One seed's run: harm a cluster under load, heal it, require that it recovers, and check the history. */
final class Run {
    private static final Logger LOG = LoggerFactory.getLogger(Run.class);

    /** A bank makes a run several times as costly. */
    private static final int BANK_EVERY_SEEDS = 3;

    private static final int MOVER_EVERY_SEEDS = 4;

    private final long seed;
    private final Dice dice;
    private final Plan plan;
    private final SimulatedCluster cluster;
    private final Optional<Banking> banking;
    private final Tally tally = new Tally();

    Run(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        this.seed = seed;
        this.dice = new Dice(random.split());
        this.plan = Plan.draw(dice, hasMover());
        long clusterSeed = random.nextLong();
        Optional<Dice> bankDice = Optional.of(new Dice(random.split())).filter(any -> seed % BANK_EVERY_SEEDS == 0);
        this.cluster = new SimulatedCluster(
                clusterSeed, bankDice.map(its -> Banking.shapeFor(plan, its)).orElse(plan.shape()));
        this.banking = bankDice.map(its -> new Banking(cluster, its));
    }

    /** Throws an {@link AssertionError} that says how to replay it, if anything goes wrong. */
    Run execute() {
        try {
            Janitor janitor = new Janitor(cluster, plan, dice.split(), tally);
            harm(janitor);
            banking.ifPresent(Banking::audit);
            awaitAgreement();
            checkReplicas();
            // Compaction could hide what the first check has seen, and bring out what it could not.
            janitor.finish();
            awaitAgreement();
            tally.add("tombstones removed", checkReplicas().removedTombstones());
            janitor.awaitExpiry();
            count();
            return this;
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    ("Seed %d failed at %d ms: %s%nReplay it with: integration-tests/simulation/simulate"
                                    + " --first %d --seeds 1 --log")
                            .formatted(seed, cluster.timeline().nowMillis(), failure.getMessage(), seed),
                    failure);
        }
    }

    Tally tally() {
        return tally;
    }

    long trace() {
        return cluster.timeline().trace();
    }

    private void harm(Janitor janitor) {
        LOG.info("{}", plan);
        Operator operator = new Operator(cluster, plan, dice.split());
        Clients clients = new Clients(cluster, plan, dice.split());
        Sleeper sleeper = new Sleeper(cluster);
        Nemesis nemesis = new Nemesis(cluster, plan, dice.split(), tally);
        Optional<Mover> mover =
                hasMover() ? Optional.of(new Mover(cluster, plan, dice.split(), tally)) : Optional.empty();
        if (!plan.faultsFromTheStart()) {
            cluster.heal();
            cluster.runUntil("the first write is acknowledged", () -> cluster.acknowledgedBatches() > 0);
            sleeper.write();
        }
        nemesis.start();
        cluster.runFor(plan.durationMillis());

        LOG.info("=== healing");
        nemesis.stop();
        operator.stop();
        mover.ifPresent(Mover::stop);
        janitor.stop();
        cluster.heal();
        // A node may be in the middle of stopping.
        cluster.runUntil("no node is stopping", () -> cluster.nodes().stream().noneMatch(Machine::isStopping));
        cluster.heal();
        mover.ifPresent(Mover::finish);
        clients.finish();
        banking.ifPresent(Banking::close);
        sleeper.repeat();
    }

    private boolean hasMover() {
        return seed % MOVER_EVERY_SEEDS == 1;
    }

    private void awaitAgreement() {
        cluster.runUntilSeen(
                "every replica is in sync, intact and like the others",
                () -> cluster.isHealthy()
                        && cluster.partitionsOf(Clients.TOPIC).stream().allMatch(SimulatedPartition::replicasAgree));
    }

    private Findings checkReplicas() {
        cluster.history().forgetReplicas();
        List<SimulatedPartition> partitions = new ArrayList<>(cluster.partitionsOf(Clients.TOPIC));
        partitions.addAll(cluster.partitionsOf(BankTopics.TRANSFERS.get(0).topic()));
        for (SimulatedPartition partition : partitions) {
            for (Machine node : partition.replicas()) {
                partition
                        .filesOn(node)
                        .showTo(
                                cluster.history().addReplica(node.id(), partition.name()),
                                cluster.timeline().wallClockMillis());
            }
        }
        Findings findings = HistoryChecker.check(cluster.history());
        if (!findings.isClean()) {
            throw new AssertionError(findings.toString());
        }
        return findings;
    }

    private void count() {
        tally.add("simulated seconds", cluster.timeline().nowMillis() / 1000);
        tally.add("acknowledged writes", cluster.history().writes().count(Outcome.COMMITTED));
        tally.add("refused writes", cluster.history().writes().count(Outcome.REFUSED));
        tally.add("writes of unknown outcome", cluster.history().writes().count(Outcome.UNKNOWN));
        tally.add("records read", cluster.history().recordsRead());
        tally.add("partition elections", cluster.partitionElections());
        tally.add("Raft elections", cluster.raftElections());
        tally.add("ISR shrinks asked for by leaders", cluster.count("replication.isr.shrinks"));
        tally.add("truncations", cluster.count("replication.truncations"));
        tally.add("moves finished", cluster.count("controller.moves.finished"));
        tally.add("repairs", cluster.count("replication.repairs"));
        tally.add("compactions", cluster.count("log.cleaner.passes"));
        tally.add("segments expired or trimmed", cluster.count("log.deleted.segments"));
        tally.add("fresh starts of followers", cluster.count("replication.fresh.starts"));
        banking.ifPresent(bank -> bank.count(tally));
    }
}
