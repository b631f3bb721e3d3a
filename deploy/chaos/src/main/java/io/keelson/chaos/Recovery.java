package io.keelson.chaos;

import static io.keelson.model.Invariant.check;

import io.keelson.chaos.cluster.Damage;
import io.keelson.chaos.cluster.LocalCluster;
import io.keelson.chaos.cluster.Patience;
import io.keelson.chaos.history.Anomaly;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a healed cluster to its bound on progress, and knows whether a disk still awaits repair. The promise covers one
 * harmed disk at a time, so no other may be harmed until then.
 */
final class Recovery {
    private static final long BOUND_MILLIS = 60_000;
    private static final long POLL_MILLIS = 50;

    /** A node with a new store is listed as a voter before its old vote is removed, and again just after. */
    private static final long VOTER_SWAP_MILLIS = 300;

    private final LocalCluster cluster;
    private final Lookout lookout;
    private final Clients clients;
    private final List<Anomaly> stuck = new ArrayList<>();
    private @Nullable Damage unrepaired;
    private List<String> problems = List.of();
    private int overlooked;

    Recovery(LocalCluster cluster, Lookout lookout, Clients clients) {
        this.cluster = cluster;
        this.lookout = lookout;
        this.clients = clients;
    }

    void expectRepairOf(Damage damage) {
        check(unrepaired == null, "one disk is harmed at a time", damage.description());
        unrepaired = damage;
    }

    /** Waits until writes flow and the cluster is whole, with every disk repaired. */
    void await() throws InterruptedException {
        Damage damage = unrepaired;
        if (damage != null) {
            require(
                    "the damage was not found",
                    () -> unless(!damage.isUnnoticed().getAsBoolean(), damage.description()));
        }
        // Writes come first. Until one has committed, a full ISR may only mean that nobody has missed the victim yet.
        long healedMillis = clients.elapsedMillis();
        require(
                "writes did not resume",
                () -> clients.haveWrittenSince(healedMillis)
                        ? List.of()
                        : List.of("some writer commits nothing in some partition"));
        awaitWhole();
        if (damage != null) {
            Thread.sleep(VOTER_SWAP_MILLIS);
            awaitWhole();
        }
        unrepaired = null;
    }

    void awaitWhole() throws InterruptedException {
        require("the cluster did not become whole", lookout::look);
    }

    /** Waits until there are no problems, or the bound has passed. A run that has failed waits for nothing more. */
    void require(String otherwise, Supplier<List<String>> look) throws InterruptedException {
        // Copying a partition afresh, or reading it all, takes longer the more has been written.
        long boundMillis = BOUND_MILLIS + clients.elapsedMillis() / 10;
        BooleanSupplier isDone = () -> {
            problems = anomalies().size() > overlooked ? List.of() : look.get();
            return problems.isEmpty();
        };
        if (!Patience.await(boundMillis, POLL_MILLIS, isDone)) {
            Stream<String> all = Stream.concat(problems.stream(), lookout.look().stream());
            stuck.add(new Anomaly(
                    Anomaly.Kind.STUCK,
                    "%s within %s s: %s"
                            .formatted(
                                    otherwise,
                                    boundMillis / 1000,
                                    all.distinct().collect(Collectors.joining("; ")))));
        }
    }

    /** Waits again in spite of the nodes that have exited so far, since the history is still worth checking. */
    void overlookExits() {
        overlooked = cluster.anomalies().size();
    }

    static List<String> unless(boolean isFine, String problem) {
        return isFine ? List.of() : List.of(problem);
    }

    boolean hasFailed() {
        return !anomalies().isEmpty();
    }

    /** The bounds that passed, and what the processes did wrong. */
    List<Anomaly> anomalies() {
        return Stream.concat(cluster.anomalies().stream(), stuck.stream()).toList();
    }
}
