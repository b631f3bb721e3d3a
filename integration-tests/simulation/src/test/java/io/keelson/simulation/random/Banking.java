package io.keelson.simulation.random;

import io.keelson.chaos.bank.Audit;
import io.keelson.chaos.bank.Bank;
import io.keelson.chaos.bank.BankTopics;
import io.keelson.chaos.bank.Books;
import io.keelson.chaos.bank.Premises;
import io.keelson.chaos.history.Findings;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.Reply;
import io.keelson.loop.Loop;
import io.keelson.model.InternalTopic;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The bank of a run: it opens once its topics exist, and its coordinators have few partitions and tiny segments. */
final class Banking {
    private static final String TAKEOVERS = "coordinator takeovers";
    private static final String COMPACTED = "compacted logs of coordinators";
    private static final Map<Books.Event, String> EVENTS = new EnumMap<>(Map.of(
            Books.Event.COMMIT, "transactions committed",
            Books.Event.ABORT, "transactions aborted",
            Books.Event.FENCED_TELLER, "producers fenced",
            Books.Event.REBALANCE, "rebalances"));

    private final SimulatedCluster cluster;
    private final Dice dice;
    private final Books books;
    private final Loop loop;
    private final AdminCore admin;
    private Bank bank;

    Banking(SimulatedCluster cluster, Dice dice) {
        ClientContext client = cluster.newClient("banker");
        this.cluster = cluster;
        this.dice = dice;
        this.books = new Books(cluster.history());
        this.loop = client.loop();
        this.admin = new AdminCore(cluster.openSession(client));
        loop.execute(() -> createTopicsFrom(0));
    }

    /** The bank's topics and the internal ones get the replicas that the plan's faults need. */
    static ClusterShape shapeFor(Plan plan, Dice dice) {
        return plan.shape()
                .with("default.replication.factor", plan.replicas())
                .with("min.insync.replicas", plan.minInSync())
                .with("offsets.topic.num.partitions", 1)
                .with("offsets.topic.segment.bytes", dice.of(1024, 4096))
                .with("transaction.state.log.num.partitions", dice.between(1, 2))
                .with("transaction.state.log.segment.bytes", dice.of(1024, 4096));
    }

    static void expectEverything(Tally tally) {
        EVENTS.values().forEach(what -> tally.add(what, 0));
        tally.add(TAKEOVERS, 0);
        tally.add(COMPACTED, 0);
    }

    static List<SimulatedPartition> coordinatorsOf(SimulatedCluster cluster) {
        return Stream.of(InternalTopic.values())
                .flatMap(topic -> cluster.partitionsOf(topic.topicName()).stream())
                .toList();
    }

    /** Call this once the faults are healed. */
    void close() {
        cluster.runUntil("the bank has opened", () -> bank != null);
        loop.execute(bank::close);
        cluster.timeline()
                .runUntil(
                        SimulatedCluster.PATIENCE_MILLIS,
                        () -> bank.unfinished().isEmpty());
        bank.unfinished().ifPresent(what -> cluster.runUntil(what + whatElseWentWrong(), 0, () -> false));
    }

    /** Reports to the history. */
    void audit() {
        Stream<SimulatedPartition> bankPartitions =
                BankTopics.ALL.stream().flatMap(topic -> cluster.partitionsOf(topic.name()).stream());
        List<SimulatedPartition> all =
                Stream.concat(bankPartitions, coordinatorsOf(cluster).stream()).toList();
        cluster.runUntilSeen(
                "the bank's replicas are in sync, intact and end alike",
                () -> cluster.isHealthy() && all.stream().allMatch(SimulatedPartition::replicasEndAlike));
        for (TopicPartition name : BankTopics.OUTPUT) {
            SimulatedPartition partition = cluster.partition(name.topic(), name.partition());
            for (Machine node : partition.replicas()) {
                books.addReplica(node.id(), name)
                        .sawLog(partition.storedOn(node).batches());
            }
        }
        Audit.check(books);
    }

    void count(Tally tally) {
        List<SimulatedPartition> coordinators = coordinatorsOf(cluster);
        EVENTS.forEach((event, what) -> tally.add(what, books.count(event)));
        tally.add(TAKEOVERS, cluster.count("coordinator.takeover.nanos") - coordinators.size());
        tally.add(
                COMPACTED,
                coordinators.stream()
                        .flatMap(partition -> partition.storedLogs().stream())
                        .filter(log -> log.compactedEndOffset() > 0)
                        .count());
    }

    private String whatElseWentWrong() {
        Findings noticed = cluster.history().noticed();
        return noticed.isClean() ? "" : ", after " + noticed;
    }

    private void createTopicsFrom(int index) {
        if (index == BankTopics.ALL.size()) {
            Premises premises = new Premises(cluster::newClient, cluster.clientSettings(Map.of()));
            bank = new Bank(premises, books, (int) dice.anyScale(5, 30), dice.anyScale(500, 4000));
            return;
        }
        admin.createTopic(
                BankTopics.ALL.get(index),
                Reply.of(
                        created -> createTopicsFrom(index + 1),
                        failure -> loop.schedule(
                                100,
                                () -> createTopicsFrom(failure.reason() == Reason.TOPIC_EXISTS ? index + 1 : index))));
    }
}
