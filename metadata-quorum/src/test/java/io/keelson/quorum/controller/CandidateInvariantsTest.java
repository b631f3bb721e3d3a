package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.ControllerStage.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random histories of one partition, with a model of its logs, in which at most one disk is bad at a time. */
class CandidateInvariantsTest {
    private static final List<Integer> NODES = List.of(1, 2, 3);

    private record Entry(int leaderEpoch, int step) {}

    private enum Process {
        RUNNING,
        PAUSED,
        DEAD
    }

    @Test
    void everyLeaderHoldsEveryCommittedRecordAndThePartitionAlwaysComesBack() {
        long committed = 0;
        long electionsByReport = 0;
        for (int seed = 0; seed < 200; seed++) {
            History history = new History(seed);
            history.run();
            committed += history.committed.size();
            electionsByReport += history.electionsByReport;
        }
        assertThat(committed).isGreaterThan(1000);
        assertThat(electionsByReport).isGreaterThan(200);
    }

    private static final class History {
        private final int seed;
        private final SplittableRandom random;
        private final ControllerStage stage;
        private final Map<Integer, List<Entry>> logs = new TreeMap<>();
        private final Map<Integer, Process> processes = new TreeMap<>();
        private List<Entry> committed = List.of();
        private OptionalInt badDisk = OptionalInt.empty();
        private int electionsByReport;

        History(int seed) {
            this.seed = seed;
            this.random = new SplittableRandom(seed);
            this.stage = ControllerStage.withOrders("min.insync.replicas=" + (seed % 4 == 0 ? 3 : 2));
            NODES.forEach(id -> logs.put(id, List.of()));
            NODES.forEach(id -> processes.put(id, Process.RUNNING));
        }

        void run() {
            for (int step = 0; step < 300; step++) {
                PartitionState before = stage.orders();
                act(NODES.get(random.nextInt(3)), step);
                checkInvariants(before, stage.orders());
            }
            stage.pass(2500);
            NODES.forEach(this::bringUp);
            NODES.forEach(this::report);
            assertThat(stage.orders().hasLeader())
                    .as("seed %d: %s has a leader", seed, stage.orders())
                    .isTrue();
            checkInvariants(stage.orders(), stage.orders());
        }

        private void act(int node, int step) {
            switch (random.nextInt(24)) {
                case 0 -> end(node, () -> stage.kill(node));
                case 1 -> end(node, () -> stage.stopCleanly(node));
                case 2 -> {
                    stage.pause(node);
                    processes.replace(node, Process.RUNNING, Process.PAUSED);
                }
                case 3 -> stage.failOver();
                case 4 -> stage.pass(random.nextInt(2500));
                case 5 -> damage(node);
                case 6 -> changeIsr(node, false);
                case 7, 8, 9, 10, 11 -> changeIsr(node, true);
                case 12, 13, 14, 15 -> bringUp(node);
                case 16, 17 -> NODES.forEach(this::report);
                default -> write(step);
            }
        }

        private void end(int node, Runnable how) {
            if (processes.put(node, Process.DEAD) != Process.DEAD) {
                how.run();
            }
        }

        private void bringUp(int node) {
            if (processes.put(node, Process.RUNNING) != Process.DEAD) {
                stage.resume(node);
                return;
            }
            long before = stage.node(node).epoch();
            stage.controller().onRegister(stage.image(), stage.registration(node));
            while (stage.node(node).epoch() == before) {
                stage.pause(node);
                stage.pass(100);
            }
            stage.resume(node);
        }

        /** A running node notices, a wiped one is noticed, and one that crashes loses its tail with nobody knowing. */
        private void damage(int node) {
            if (badDisk.isPresent()) {
                return;
            }
            badDisk = OptionalInt.of(node);
            logs.put(node, logs.get(node).subList(0, logs.get(node).size() / 2));
            if (processes.get(node) == Process.DEAD) {
                stage.wipe(node);
            } else if (random.nextBoolean()) {
                stage.reportDamage(node);
            } else {
                end(node, () -> stage.pause(node));
            }
        }

        private void report(int node) {
            List<Entry> log = logs.get(node);
            if (isRunning(node) && !stage.orders().hasLeader()) {
                stage.reportLog(
                        node, log.isEmpty() ? -1 : log.get(log.size() - 1).leaderEpoch(), log.size());
                electionsByReport += stage.orders().hasLeader() ? 1 : 0;
            }
        }

        private void changeIsr(int node, boolean joins) {
            int leader = stage.orders().leader();
            if (!isRunning(leader) || node == leader || (joins && !isRunning(node))) {
                return;
            }
            SortedSet<Integer> isr = new TreeSet<>(ids(stage.orders().isr()));
            if (joins) {
                logs.put(node, logs.get(leader));
                isr.add(node);
            } else {
                isr.remove(node);
            }
            stage.proposeIsr(isr.stream().mapToInt(id -> id).toArray());
            if (joins && stage.orders().isInSync(node) && badDisk.equals(OptionalInt.of(node))) {
                badDisk = OptionalInt.empty();
            }
        }

        private void write(int step) {
            PartitionState state = stage.orders();
            if (!isRunning(state.leader())) {
                return;
            }
            List<Entry> log = Stream.concat(
                            logs.get(state.leader()).stream(), Stream.of(new Entry(state.leaderEpoch(), step)))
                    .toList();
            List<Integer> holders = NODES.stream()
                    .filter(id -> id == state.leader() || (isRunning(id) && random.nextInt(8) > 0))
                    .toList();
            holders.forEach(id -> logs.put(id, log));
            if (state.isr().size() >= state.minInSync() && holders.containsAll(ids(state.isr()))) {
                committed = log;
            }
        }

        private void checkInvariants(PartitionState before, PartitionState state) {
            String context = "seed " + seed + ": " + state;
            List<Candidate> candidates = Stream.concat(state.isr().stream(), state.eligible().stream())
                    .toList();
            assertThat(ids(candidates))
                    .as(context)
                    .doesNotHaveDuplicates()
                    .hasSizeGreaterThanOrEqualTo(state.minInSync());
            assertThat(state.leaderEpoch()).as(context).isGreaterThanOrEqualTo(before.leaderEpoch());
            for (Candidate member : state.isr()) {
                NodeRegistration node = stage.node(member.nodeId());
                assertThat(!node.fenced() && member.equals(Candidate.of(node)))
                        .as(context)
                        .isTrue();
            }
            for (int node : ids(candidates)) {
                boolean isExcused =
                        badDisk.equals(OptionalInt.of(node)) && !(node == state.leader() && isRunning(node));
                List<Entry> log = logs.get(node);
                boolean isComplete = log.size() >= committed.size()
                        && log.subList(0, committed.size()).equals(committed);
                assertThat(isComplete || isExcused)
                        .as("%s: node %d holds what is committed", context, node)
                        .isTrue();
            }
        }

        private boolean isRunning(int node) {
            return processes.get(node) == Process.RUNNING;
        }
    }
}
