package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicLeave;
import io.keelson.proto.peer.v1.ClassicPeer;
import io.keelson.proto.peer.v1.ClassicSync;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Classic members come, go, crash and restart, while their messages are lost and delayed and coordinators change. */
class RandomClassicGroupTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 150);

    @Test
    void eachGenerationMeansOneThingOnlyTheLatestCommitsAndEveryGroupSettlesOnceTheFaultsStop() {
        long generations = 0;
        long commits = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                Run run = new Run(seed);
                run.play();
                generations += run.assignors.size();
                commits += run.commits;
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e, e);
            }
        }
        assertThat(generations).isGreaterThan(3L * SEEDS);
        assertThat(commits).isGreaterThan(20L * SEEDS);
    }

    private static final class Run extends KafkaStage {
        private final Random random;
        private final List<Worker> workers = new ArrayList<>();
        private final List<Reply> replies = new ArrayList<>();

        /** By generation: the protocol, who the leader was told is in it, and which of its attempts was passed on. */
        private final Map<Integer, String> protocols = new HashMap<>();

        private final Map<Integer, List<String>> rosters = new HashMap<>();
        private final Map<Integer, String> assignors = new HashMap<>();

        private int toldGeneration;
        private boolean isFaulty = true;
        private int serial;
        private long commits;

        Run(long seed) {
            super(seed);
            random = new Random(new SplittableRandom(seed).nextLong());
            configure("group.initial.rebalance.delay.ms", 300L * random.nextInt(2));
            // An offset keeps the group while it is empty, and with it the count of its generations.
            configure("offsets.retention.minutes", 60);
            commit(commitAs(NO_MEMBER, orders(0), 0));
        }

        void play() {
            for (int step = 0; step < 200; step++) {
                act();
                loop.advance(random.nextInt(600));
            }
            isFaulty = false;
            heal();
            workers.add(new Worker(""));
            loop.advance(8L * REBALANCE_MILLIS);

            assertThat(state()).isEqualTo(GroupState.STABLE);
            assertThat(memberIds())
                    .containsExactlyInAnyOrderElementsOf(
                            workers.stream().map(worker -> worker.client.id()).toList());
            assertThat(workers)
                    .allMatch(worker -> worker.isWorking && worker.client.joined.getGeneration() == toldGeneration);
            workers.clear();
            loop.advance(2L * SESSION_MILLIS);
            assertThat(replies).noneMatch(Reply::isWaiting);
            assertThat(count("coordinator.group.members")).isZero();
        }

        private void act() {
            Worker some = workers.isEmpty() ? null : workers.get(random.nextInt(workers.size()));
            int choice = random.nextInt(60);
            if (some == null || (choice < 4 && workers.size() < 5)) {
                workers.add(new Worker(random.nextInt(3) == 0 ? "host-" + serial : ""));
            } else if (choice < 7) {
                some.stop();
            } else if (choice < 9) {
                some.offerAnew();
            } else if (choice < 12) {
                List<FakeLedger.Stored> records = groups.ledger.records;
                groups.failOverWith(
                        records.subList(0, random.nextBoolean() ? groups.ledger.committed : records.size()));
            } else if (choice < 14) {
                groups.ledger.hold();
            } else if (choice < 15) {
                groups.ledger.objection = Optional.of(new Refusal(ErrorCode.NOT_ENOUGH_REPLICAS, "Two are down."));
            } else {
                heal();
            }
        }

        private void heal() {
            groups.ledger.objection = Optional.empty();
            groups.ledger.release();
        }

        private void transmit(Runnable arrival) {
            int fate = isFaulty ? random.nextInt(40) : Integer.MAX_VALUE;
            if (fate > 0) {
                loop.schedule(fate == 1 ? random.nextInt(2 * SESSION_MILLIS) : random.nextInt(5), arrival);
            }
        }

        /** Sees every answer, even one that is then lost. */
        private void check(KafkaGroupCall call, int toldBefore, LeaderReply reply) {
            ClassicJoined joined = reply.getKafkaGroup().getJoined();
            if (joined.hasGeneration()) {
                assertThat(joined.getGeneration()).isGreaterThanOrEqualTo(toldGeneration);
                toldGeneration = joined.getGeneration();
                assertAgreed(protocols, toldGeneration, joined.getProtocol());
            }
            if (joined.getMembersCount() > 0) {
                assertAgreed(
                        rosters,
                        toldGeneration,
                        joined.getMembersList().stream()
                                .map(Run::nameOf)
                                .sorted()
                                .toList());
            }
            if (reply.getKafkaGroup().hasSynced()) {
                Claim claim = call.getSync().getClaim();
                String[] parts = reply.getKafkaGroup()
                        .getSynced()
                        .getAssignment()
                        .toStringUtf8()
                        .split("/", -1);
                assertThat(parts)
                        .startsWith(
                                claim.getInstanceId().isEmpty() ? claim.getMemberId() : claim.getInstanceId(),
                                String.valueOf(claim.getGeneration()));
                assertAgreed(assignors, claim.getGeneration(), parts[2]);
            }
            if (reply.getKafkaGroup().hasCommitted()) {
                assertThat(call.getCommit().getClaim().getGeneration()).isGreaterThanOrEqualTo(toldBefore);
                commits++;
            }
        }

        private static <T> void assertAgreed(Map<Integer, T> known, int generation, T value) {
            assertThat(known.computeIfAbsent(generation, any -> value)).isEqualTo(value);
        }

        private static String nameOf(ClassicPeer peer) {
            return peer.getInstanceId().isEmpty() ? peer.getMemberId() : peer.getInstanceId();
        }

        /** Keeps the protocol's rules. It has one call under way, and gives up on it after a time. */
        private final class Worker {
            final ClassicClient client = classic("w" + serial++);
            boolean isWorking;
            int turn;

            Worker(String instanceId) {
                client.asInstance(instanceId).terms.setNeedsInvitation(random.nextBoolean());
                client.terms.setCanKeepAssignments(random.nextBoolean());
                offerAnew();
            }

            void offerAnew() {
                List<String> offered = new ArrayList<>(List.of("range", "sticky", "own" + random.nextInt(2)));
                Collections.shuffle(offered, random);
                client.offering(offered.toArray(String[]::new));
                join();
            }

            /** It leaves, crashes or restarts. */
            void stop() {
                String instanceId = client.claim().getInstanceId();
                if (!instanceId.isEmpty() && random.nextBoolean()) {
                    workers.add(new Worker(instanceId));
                } else if (random.nextBoolean()) {
                    send(KafkaGroupCall.newBuilder()
                            .setLeave(ClassicLeave.newBuilder().addMembers(client.claim())));
                }
                workers.remove(this);
            }

            private void join() {
                isWorking = false;
                send(KafkaGroupCall.newBuilder().setJoin(client.terms.setMemberId(client.id())));
            }

            private void sync() {
                ClassicSync.Builder sync = ClassicSync.newBuilder().setClaim(client.claim());
                String suffix = "/" + client.joined.getGeneration() + "/" + serial++;
                client.joined
                        .getMembersList()
                        .forEach(peer -> sync.putAssignments(
                                peer.getMemberId(), ByteString.copyFromUtf8(nameOf(peer) + suffix)));
                send(KafkaGroupCall.newBuilder().setSync(sync));
            }

            private void work() {
                send(
                        random.nextBoolean()
                                ? KafkaGroupCall.newBuilder().setClassicHeartbeat(client.claim())
                                : KafkaGroupCall.newBuilder().setCommit(commitAs(client.claim(), orders(0), turn)));
            }

            private void send(KafkaGroupCall.Builder request) {
                LeaderCall call = ClassicClient.callOf(request).build();
                int sentTurn = ++turn;
                Consumer<Runnable> ifCurrent = step -> {
                    if (turn == sentTurn && workers.contains(this)) {
                        step.run();
                    }
                };
                loop.schedule(
                        isWorking ? 1000 : REBALANCE_MILLIS + 1000,
                        () -> ifCurrent.accept(isWorking ? this::work : this::join));
                transmit(() -> {
                    int toldBefore = toldGeneration;
                    Reply reply = new Reply();
                    replies.add(reply);
                    groups.coordinator.answer(call, reply.andThen(given -> {
                        check(call.getKafkaGroup(), toldBefore, given);
                        transmit(() -> loop.schedule(50, () -> ifCurrent.accept(() -> hear(given))));
                    }));
                });
            }

            private void hear(LeaderReply reply) {
                ErrorCode code = reply.getFailure().getCode();
                // A delayed join of its own can fence a static member, which its operator then starts again.
                if (code == ErrorCode.UNKNOWN_MEMBER || code == ErrorCode.INSTANCE_FENCED) {
                    client.joined = ClassicJoined.getDefaultInstance();
                }
                if (reply.getKafkaGroup().hasJoined()) {
                    client.joined = reply.getKafkaGroup().getJoined();
                    Runnable next = client.joined.hasGeneration() ? this::sync : this::join;
                    next.run();
                } else if (!reply.hasFailure() || (isWorking && code == ErrorCode.COORDINATOR_UNAVAILABLE)) {
                    isWorking = true;
                    work();
                } else {
                    join();
                }
            }
        }
    }
}
