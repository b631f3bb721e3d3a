package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ConsumerHeartbeat;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * KIP-848 members come, go and reconcile slowly, while their messages are lost or late and the coordinator fails over.
 */
class RandomConsumersTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 150);
    private static final int REQUEST_TIMEOUT_MILLIS = 1000;

    @Test
    void noPartitionEverHasTwoOwnersAndEveryGroupSettlesWithNobodyRemoved() {
        long takings = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                takings += new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e, e);
            }
        }
        assertThat(takings).isGreaterThan(20L * SEEDS);
    }

    private static final class Run extends Stage {
        private final Random random;
        private final List<Reader> readers = new ArrayList<>();
        private boolean isFaulty = true;
        private int serial;
        private long takings;

        Run(long seed) {
            super(seed);
            random = new Random(new SplittableRandom(seed).nextLong());
            host.shape("orders", 7);
        }

        long play() {
            for (int step = 0; step < 100; step++) {
                int choice = random.nextInt(10);
                if (readers.isEmpty() || (choice < 3 && readers.size() < 5)) {
                    readers.add(new Reader());
                } else if (choice < 5) {
                    readers.get(random.nextInt(readers.size())).leave();
                } else if (choice < 6) {
                    groups.failOver();
                }
                loop.advance(random.nextInt(600));
            }
            isFaulty = false;
            readers.add(new Reader());
            loop.advance(30_000);

            assertThat(describeGroup().getSummary().getState()).isEqualTo(GroupState.STABLE);
            assertThat(readers.stream().flatMap(reader -> reader.reading.stream()))
                    .hasSize(7);
            return takings;
        }

        private boolean happens() {
            return isFaulty && random.nextInt(8) == 0;
        }

        /** Like the Java client, it reports what it owns only after a change of its target, or after a failure. */
        private final class Reader {
            final String id = "m" + serial++;
            Set<PartitionId> reading = Set.of();
            Set<PartitionId> target = Set.of();
            int epoch;
            int request;
            boolean owesReport = true;
            boolean isReconciling;

            Reader() {
                loop.execute(this::beat);
            }

            void leave() {
                readers.remove(this);
                send(
                        ConsumerHeartbeat.newBuilder()
                                .setDeparture(Departure.LEAVING)
                                .setClaim(Claim.newBuilder().setMemberId(id).setGeneration(-1)),
                        reply -> {});
            }

            private void beat() {
                if (!readers.contains(this)) {
                    return;
                }
                ConsumerHeartbeat.Builder heartbeat = ConsumerHeartbeat.newBuilder()
                        .setClaim(Claim.newBuilder().setMemberId(id).setGeneration(epoch));
                if (owesReport) {
                    heartbeat
                            .setRebalanceTimeoutMillis(300_000)
                            .setTopics(ConsumerHeartbeat.Names.newBuilder().addNames("orders"));
                    ConsumerHeartbeat.Owned.Builder owned = heartbeat.getOwnedBuilder();
                    reading.forEach(partition -> owned.addTopicsBuilder()
                            .setTopicId(partition.topic().toProto())
                            .addPartitions(partition.index()));
                }
                owesReport = false;
                int number = ++request;
                Consumer<LeaderReply> once = reply -> {
                    if (request == number && readers.contains(this)) {
                        request++;
                        hear(reply);
                    }
                };
                loop.schedule(REQUEST_TIMEOUT_MILLIS, () -> once.accept(LeaderReply.getDefaultInstance()));
                if (epoch > 0 && happens()) {
                    loop.schedule(random.nextInt(4 * REQUEST_TIMEOUT_MILLIS), () -> send(heartbeat, once));
                } else {
                    send(heartbeat, happens() ? lost -> {} : once);
                }
            }

            private void send(ConsumerHeartbeat.Builder heartbeat, Consumer<LeaderReply> done) {
                groups.coordinator.answer(
                        call().setKafkaGroup(KafkaGroupCall.newBuilder()
                                        .setGroup(GROUP)
                                        .setConsumerHeartbeat(heartbeat))
                                .build(),
                        done);
            }

            private void hear(LeaderReply reply) {
                assertThat(reply.getFailure().getCode())
                        .isIn(ErrorCode.ERROR_CODE_UNSPECIFIED, ErrorCode.COORDINATOR_UNAVAILABLE);
                owesReport |= !reply.hasKafkaGroup();
                if (reply.hasKafkaGroup()) {
                    epoch = reply.getKafkaGroup().getStanding().getMemberEpoch();
                    Set<PartitionId> next = TestMember.partitionsIn(
                            reply.getKafkaGroup().getStanding().getAssignmentList());
                    if (!next.equals(target)) {
                        target = next;
                        reconcile();
                    }
                }
                loop.schedule(50 + random.nextInt(300), this::beat);
            }

            /** It takes partitions up at once, and is slow to say so or to give any up. */
            private void reconcile() {
                Set<PartitionId> aim = target;
                if (isReconciling || !readers.contains(this)) {
                    return;
                }
                isReconciling = true;
                takings += aim.stream()
                        .filter(partition -> !reading.contains(partition))
                        .count();
                reading = Stream.concat(reading.stream(), aim.stream()).collect(Collectors.toSet());
                assertThat(readers.stream().flatMap(reader -> reader.reading.stream()))
                        .as("what is being read")
                        .doesNotHaveDuplicates();
                loop.schedule(random.nextInt(happens() ? 3000 : 100), () -> {
                    reading = aim;
                    owesReport = true;
                    isReconciling = false;
                    if (target != aim) {
                        reconcile();
                    }
                });
            }
        }
    }
}
