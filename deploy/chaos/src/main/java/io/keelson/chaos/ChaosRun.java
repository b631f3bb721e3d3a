package io.keelson.chaos;

import io.keelson.chaos.bank.Audit;
import io.keelson.chaos.bank.BankTopics;
import io.keelson.chaos.bank.ReplicaStatement;
import io.keelson.chaos.cluster.LocalCluster;
import io.keelson.chaos.cluster.NodeDisk;
import io.keelson.chaos.cluster.NodeProcess;
import io.keelson.chaos.cluster.Patience;
import io.keelson.chaos.history.Anomaly;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.HistoryChecker;
import io.keelson.chaos.history.Witness;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import io.keelson.dev.DevSecurity;
import io.keelson.log.disk.FileDisk;
import io.keelson.model.CannotRunException;
import io.keelson.model.InternalTopic;
import io.keelson.settings.NodeSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Runs a plan from the first start of the nodes to the verdict. It injects no more faults once a node has exited or a
 * bound has passed, so that the logs end near the cause. An interrupt ends it, and however it ends, no node is left.
 */
public final class ChaosRun {
    private static final long SETUP_TIMEOUT_MILLIS = 60_000;
    private static final long SETUP_POLL_MILLIS = 100;

    /** Small segments and short intervals, so that a minute sees what production would in a month. */
    private static final Map<String, String> NODE_SETTINGS = Map.ofEntries(
            Map.entry(NodeSettings.LOG_SEGMENT_BYTES.name(), "131072"),
            Map.entry(NodeSettings.LOG_RETENTION_CHECK_INTERVAL_MS.name(), "250"),
            Map.entry(NodeSettings.LOG_CLEANER_BACKOFF_MS.name(), "250"),
            Map.entry(NodeSettings.LOG_SCRUB_INTERVAL_MS.name(), "3000"),
            Map.entry(NodeSettings.LOG_SCRUB_BYTES_PER_SECOND.name(), "33554432"),
            Map.entry(NodeSettings.METADATA_LOG_MAX_RECORD_BYTES_BETWEEN_SNAPSHOTS.name(), "8192"),
            Map.entry(NodeSettings.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS.name(), "5"),
            Map.entry(NodeSettings.AUTO_CREATE_TOPICS_ENABLE.name(), "false"),
            Map.entry(NodeSettings.OFFSETS_TOPIC_NUM_PARTITIONS.name(), "1"),
            Map.entry(NodeSettings.OFFSETS_TOPIC_SEGMENT_BYTES.name(), "16384"),
            Map.entry(NodeSettings.TRANSACTION_STATE_LOG_NUM_PARTITIONS.name(), "1"),
            Map.entry(NodeSettings.TRANSACTION_STATE_LOG_SEGMENT_BYTES.name(), "16384"));

    private final ChaosPlan plan;
    private final LocalCluster cluster;
    private final Lookout lookout;
    private final Clients clients;
    private final Recovery recovery;
    private final Journal journal;
    private final Consumer<String> progress;
    private final List<Fault> faults = new ArrayList<>();
    private boolean isBankClosed;

    private ChaosRun(
            ChaosPlan plan,
            LocalCluster cluster,
            Lookout lookout,
            Clients clients,
            Journal journal,
            Consumer<String> progress) {
        this.plan = plan;
        this.cluster = cluster;
        this.lookout = lookout;
        this.clients = clients;
        this.recovery = new Recovery(cluster, lookout, clients);
        this.journal = journal;
        this.progress = progress;
    }

    /**
     * Runs the plan in an empty folder.
     *
     * @param launcher the keelson script, which starts the nodes
     * @param progress is given a line for each step
     * @throws CannotRunException if the cluster does not start
     */
    public static Verdict run(ChaosPlan plan, Path folder, Path launcher, Consumer<String> progress)
            throws IOException, InterruptedException {
        try (Journal journal = new Journal(folder);
                LocalCluster cluster =
                        new LocalCluster(folder, plan.nodeCount(), launcher, NODE_SETTINGS, plan.isSecure())) {
            journal.note(plan.command());
            cluster.heal();
            try (Lookout lookout = new Lookout(cluster)) {
                setUp(cluster, lookout);
                List<TopicPartition> partitions = lookout.partitions().stream()
                        .map(PartitionDescription::topicPartition)
                        .toList();
                ChaosRun run;
                try (Clients clients = new Clients(
                        cluster.clientSettings(), partitions, new SplittableRandom(~plan.seed()), journal::note)) {
                    run = new ChaosRun(plan, cluster, lookout, clients, journal, progress);
                    run.injectFaults();
                    run.finishClients();
                }
                return run.judge();
            }
        }
    }

    /** Deletes what a run has put in the folder. */
    public static void cleanUp(ChaosPlan plan, Path folder) throws IOException {
        for (DevNode node :
                DevLayout.plan(folder, OptionalInt.of(plan.nodeCount()), 0).nodes()) {
            NodeDisk.erase(node.folder());
        }
        NodeDisk.erase(DevSecurity.in(folder).folder());
        Files.deleteIfExists(folder.resolve(Journal.FILE_NAME));
    }

    private static void setUp(LocalCluster cluster, Lookout lookout) throws InterruptedException {
        Supplier<List<String>> failures =
                () -> cluster.anomalies().stream().map(Anomaly::description).toList();
        boolean hasEnded = Patience.await(
                SETUP_TIMEOUT_MILLIS,
                SETUP_POLL_MILLIS,
                () -> !failures.get().isEmpty() || lookout.setUp().isEmpty());
        List<String> problems = hasEnded ? failures.get() : lookout.setUp();
        if (!problems.isEmpty()) {
            throw new CannotRunException("The cluster did not start: " + String.join("; ", problems) + ".");
        }
    }

    private void injectFaults() throws IOException, InterruptedException {
        clients.start();
        lookout.watchBank();
        recovery.await();
        SplittableRandom random = new SplittableRandom(plan.seed());
        Iterator<FaultKind> schedule = plan.schedule();
        while (!plan.isOver(faults.size(), clients.elapsedMillis()) && !recovery.hasFailed()) {
            FaultKind kind = schedule.next();
            // Each fault draws from its own source, so that what it finds in the cluster cannot change the later ones.
            SplittableRandom dice = random.split();
            // Some faults strike a cluster that is still recovering from the last.
            if (dice.nextInt(3) > 0 || kind.family() == FaultKind.Family.DISK) {
                recovery.await();
                Thread.sleep(dice.nextLong(100, 600));
            }
            if (!recovery.hasFailed()) {
                injectAndHeal(kind, dice);
            }
        }
    }

    private void injectAndHeal(FaultKind kind, SplittableRandom dice) throws IOException, InterruptedException {
        long holdMillis = holdMillis(kind, dice);
        boolean isStaggered = dice.nextBoolean();
        lookout.look();
        long startMillis = clients.elapsedMillis();
        journal.note("injecting " + kind);
        Injector.Blow blow = new Injector(cluster, lookout, clients, dice).inject(kind);
        blow.damage().ifPresent(recovery::expectRepairOf);
        announce(startMillis, kind + ": " + blow.description());
        Thread.sleep(holdMillis);
        journal.note("healing");
        if (isStaggered && !blow.nodes().isEmpty()) {
            // A harmed node that is back before the others must not win for being first.
            cluster.revive(blow.nodes().subList(0, 1));
        }
        cluster.heal();
        journal.note("healed");
        faults.add(new Fault(
                kind,
                blow.description(),
                blow.nodes().stream().map(NodeProcess::id).toList(),
                startMillis,
                clients.elapsedMillis()));
    }

    /** Silence is taken for death after 2 s, so most silences outlast that and some end about then. */
    private static long holdMillis(FaultKind kind, RandomGenerator dice) {
        boolean isSilence = kind == FaultKind.PAUSE || kind.family() == FaultKind.Family.NETWORK;
        return isSilence ? dice.nextLong(1500, 4500) : dice.nextLong(800);
    }

    private void finishClients() throws IOException, InterruptedException {
        recovery.overlookExits();
        cluster.heal();
        announce(clients.elapsedMillis(), "Waiting for the cluster to recover, then reading everything.");
        clients.closeBank();
        recovery.await();
        clients.stopWriting();
        recovery.require(
                "the writers did not finish", () -> Recovery.unless(clients.haveSettled(), "sends are pending"));
        clients.startFinalRead();
        recovery.require(
                "the readers did not finish",
                () -> Recovery.unless(clients.haveReadEverything(), "records are unread"));
        recovery.require(
                "the bank did not close",
                () -> clients.unfinishedBanking().map(what -> "it is not so that " + what).stream()
                        .toList());
        isBankClosed = clients.unfinishedBanking().isEmpty();
        recovery.awaitWhole();
    }

    private Verdict judge() throws IOException, InterruptedException {
        announce(clients.elapsedMillis(), "Stopping the nodes, and checking their files against the history.");
        History history = clients.history();
        cluster.terminate(cluster.nodes());
        recovery.anomalies().forEach(anomaly -> history.report(anomaly.kind(), anomaly.description()));
        for (PartitionDescription partition :
                lookout.partitionsOf(topic -> InternalTopic.named(topic).isEmpty())) {
            // These are all the replicas, unless the run is stuck. One that was still being repaired has lost nothing.
            for (int nodeId : Stream.concat(partition.isr().stream(), partition.eligible().stream())
                    .toList()) {
                addReplica(nodeId, partition.topicPartition());
            }
        }
        // The books of a bank that could not close have transfers outstanding, which would all count as lost.
        if (isBankClosed) {
            Audit.check(clients.books());
        }
        Cleanups cleanups = Cleanups.NONE;
        for (NodeProcess node : cluster.nodes()) {
            cleanups = cleanups.plus(node.logFile());
        }
        return new Verdict(
                plan, HistoryChecker.check(history), history, clients.books(), faults, clients.activity(), cleanups);
    }

    private void addReplica(int nodeId, TopicPartition partition) throws IOException {
        Optional<Path> folder = cluster.node(nodeId).disk().folderOf(partition);
        if (BankTopics.OUTPUT.contains(partition)) {
            ReplicaStatement replica = clients.books().addReplica(nodeId, partition);
            if (folder.isPresent()) {
                replica.sawFolder(new FileDisk(), folder.get());
            }
        } else {
            Witness replica = clients.history().addReplica(nodeId, partition);
            if (folder.isPresent()) {
                replica.sawFolder(new FileDisk(), folder.get(), System.currentTimeMillis());
            }
        }
    }

    private void announce(long atMillis, String event) {
        journal.note(event);
        progress.accept(String.format(Locale.ROOT, "%6.1f s  %s", atMillis / 1000.0, event));
    }
}
