package io.keelson.simulation.random;

import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.simulation.world.Timeline;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Does a plan's harm at random moments, and undoes each after a while. It favours leaders of every kind. */
final class Nemesis {
    private static final Logger LOG = LoggerFactory.getLogger(Nemesis.class);

    private final SimulatedCluster cluster;
    private final Network network;
    private final Plan plan;
    private final Dice dice;
    private final Tally tally;
    private final Set<Machine> awaitingRestart = new HashSet<>();
    private boolean active = true;

    Nemesis(SimulatedCluster cluster, Plan plan, Dice dice, Tally tally) {
        this.cluster = cluster;
        this.network = cluster.network();
        this.plan = plan;
        this.dice = dice;
        this.tally = tally;
    }

    void start() {
        strikeSoon();
        supervise();
    }

    void stop() {
        active = false;
    }

    private void strikeSoon() {
        // Some faults come in quick succession, to land in the middle of the recovery from the one before.
        later(dice.oneIn(3) ? dice.anyScale(1, 200) : dice.below(2 * plan.meanMillisBetweenFaults()), () -> {
            Fault fault = dice.of(plan.faults());
            Machine node = fault.damagesADisk()
                    ? cluster.sacrifice(cluster.node(plan.victim().getAsInt()))
                    : target();
            LOG.info("=== {} at {}", fault, node);
            if (fault.damagesADisk() ? new DiskDamage(node, dice).inflict(fault, this::later) : inflict(fault, node)) {
                tally.add(fault);
            }
            strikeSoon();
        });
    }

    /** Says whether the fault happened. */
    private boolean inflict(Fault fault, Machine node) {
        boolean wasRunning = node.isRunning();
        switch (fault) {
            case KILL -> node.kill();
            case KILL_ALL -> cluster.nodes().forEach(Machine::kill);
            case KILL_IN_DISK_WORK -> node.dieInDisk(dice.between(1, 30), false);
            case STOP -> node.stop();
            case POWER_CUT -> node.cutPower();
            case POWER_CUT_ALL -> cluster.nodes().forEach(Machine::cutPower);
            case POWER_CUT_IN_DISK_WORK -> node.dieInDisk(dice.between(1, 30), true);
            case PAUSE -> node.pause(duration());
            case CLOCK_JUMP -> {
                long millis = dice.of(1, -1) * dice.anyScale(10, 600_000);
                cluster.history().allowances().allowClockError(millis);
                node.host().stepWallClock(millis);
            }
            case ISOLATE ->
                cutFor(
                        duration(),
                        node.host(),
                        cluster.nodes().stream().map(Machine::host).toList(),
                        true);
            case CUT_BOTH_WAYS, CUT_ONE_WAY -> cutSome(node, fault == Fault.CUT_BOTH_WAYS);
            case DELAY -> delay(node.host(), anyHost());
            case BREAK_STREAMS -> network.breakLinks(dice.of(0.05, 0.3, 1.0));
            case SLOW_DISK -> node.slowDisk(dice.anyScale(20, 8000), duration());
            case FULL_DISK -> {
                node.fillDisk(dice.of(Plan.RESERVE_BYTES / 4, Plan.RESERVE_BYTES * 3 / 4, Plan.RESERVE_BYTES + 5000));
                later(duration(), node::freeDisk);
            }
            default -> throw new IllegalArgumentException(fault.name());
        }
        return wasRunning;
    }

    private void cutSome(Machine node, boolean bothWays) {
        List<Host> others = List.of(anyHost(), anyHost());
        long millis = duration();
        if (bothWays || dice.oneIn(2)) {
            cutFor(millis, node.host(), others, bothWays);
        } else {
            others.forEach(other -> cutFor(millis, other, List.of(node.host()), false));
        }
    }

    private void cutFor(long millis, Host from, List<Host> others, boolean bothWays) {
        for (Host to : others) {
            if (to != from) {
                LOG.info("    {} cannot reach {} for {} ms", from, to, millis);
                network.cut(from, to);
                later(millis, () -> network.mend(from, to));
                if (bothWays) {
                    cutFor(millis, to, List.of(from), false);
                }
            }
        }
    }

    private void delay(Host one, Host other) {
        Host from = dice.of(one, other);
        Host to = from == one ? other : one;
        network.delay(from, to, dice.anyScale(5, 3000));
        later(duration(), () -> network.delay(from, to, 0));
    }

    /** Brings back each node that is down, however it went down, after a while of its own. */
    private void supervise() {
        for (Machine node : cluster.nodes()) {
            if (!node.isRunning() && awaitingRestart.add(node)) {
                later(dice.anyScale(1, 4000), () -> {
                    LOG.info("=== starting {}", node);
                    awaitingRestart.remove(node);
                    node.start();
                });
            }
        }
        later(10, this::supervise);
    }

    private Machine target() {
        List<Machine> leaders = Stream.concat(
                        cluster.partitionsOf(Clients.TOPIC).stream(), Banking.coordinatorsOf(cluster).stream())
                .filter(partition -> partition.state().hasLeader())
                .map(SimulatedPartition::leader)
                .toList();
        if (!leaders.isEmpty() && dice.oneIn(3)) {
            return dice.of(leaders);
        }
        return cluster.controller().filter(any -> dice.oneIn(4)).orElseGet(() -> dice.of(cluster.nodes()));
    }

    private Host anyHost() {
        return dice.oneIn(4)
                ? dice.of(cluster.clientHosts())
                : dice.of(cluster.nodes()).host();
    }

    private long duration() {
        return dice.anyScale(50, 8000);
    }

    private void later(long millis, Runnable task) {
        cluster.timeline().after(millis * Timeline.MILLIS + dice.below(Timeline.MILLIS), () -> {
            if (active) {
                task.run();
            }
        });
    }
}
