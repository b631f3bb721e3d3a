package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.HeartbeatRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Members come, go and crash, while their messages are lost, delayed and repeated and the coordinator fails over. */
class RandomMembershipTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 60);
    private static final List<String> TOPICS = List.of("orders", "refunds");

    @Test
    void noPartitionEverHasTwoOwnersAndEveryGroupSettlesOnceTheFaultsStop() {
        long takings = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                takings += new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e, e);
            }
        }
        assertThat(takings).isGreaterThan(30L * SEEDS);
    }

    private static final class Run extends Stage {
        private final Random random;
        private final List<Reader> readers = new ArrayList<>();
        private final List<Reply> replies = new ArrayList<>();
        private boolean isFaulty = true;
        private int serial;
        private long takings;

        Run(long seed) {
            super(seed);
            random = new Random(new SplittableRandom(seed).nextLong());
            host.shape("refunds", 3);
        }

        long play() {
            for (int step = 0; step < 150; step++) {
                act();
                loop.advance(random.nextInt(400));
            }
            isFaulty = false;
            groups.ledger.release();
            readers.add(new Reader(false));
            // The last delayed join makes a ghost, which has a session of its own.
            loop.advance(5L * SESSION_MILLIS);

            assertThat(describeGroup().getSummary().getState()).isEqualTo(GroupState.STABLE);
            assertThat(readers.stream().flatMap(reader -> reader.member.owned.stream()))
                    .containsExactlyInAnyOrderElementsOf(readers.stream()
                            .flatMap(reader -> reader.member.enrolment.getTopicsList().stream())
                            .distinct()
                            .map(name -> host.topics().named(name).orElseThrow())
                            .flatMap(topic -> IntStream.range(0, topic.partitions())
                                    .mapToObj(i -> new PartitionId(topic.id(), i)))
                            .toList());
            readers.clear();
            loop.advance(SESSION_MILLIS);
            assertThat(replies).noneMatch(Reply::isWaiting);
            return takings;
        }

        private void act() {
            Reader some = readers.isEmpty() ? null : readers.get(random.nextInt(readers.size()));
            int choice = random.nextInt(40);
            if (some == null || (choice < 6 && readers.size() < 6)) {
                readers.add(new Reader(random.nextInt(3) == 0));
            } else if (choice < 9) {
                some.stop(Departure.forNumber(random.nextInt(3)));
            } else if (choice < 11) {
                some.member.enrolment = some.member.enrolment.toBuilder()
                        .clearTopics()
                        .addAllTopics(someTopics())
                        .build();
            } else if (choice < 13) {
                List<FakeLedger.Stored> records = groups.ledger.records;
                groups.failOverWith(records.subList(0, random.nextInt(groups.ledger.committed, records.size() + 1)));
            } else if (choice < 15) {
                groups.ledger.hold();
            } else if (choice < 16) {
                host.shape("orders", host.topics().named("orders").orElseThrow().partitions() + 1);
            } else if (choice < 30) {
                groups.ledger.release();
            }
        }

        private List<String> someTopics() {
            return random.nextBoolean() ? TOPICS : List.of(TOPICS.get(random.nextInt(2)));
        }

        private void transmit(Runnable arrival) {
            for (int copies = isFaulty ? List.of(0, 1, 1, 1, 1, 2).get(random.nextInt(6)) : 1; copies > 0; copies--) {
                loop.schedule(
                        isFaulty && random.nextInt(8) == 0 ? random.nextInt(2 * SESSION_MILLIS) : random.nextInt(5),
                        arrival);
            }
        }

        /** A consumer that keeps the protocol's rules, and takes its time to give a partition up. */
        private final class Reader {
            TestMember member;
            Set<PartitionId> assigned = Set.of();
            long leaseEndMillis;

            Reader(boolean isStatic) {
                member = member(
                        "m" + serial++,
                        enrolment()
                                .clearTopics()
                                .addAllTopics(someTopics())
                                .setAssignor(Assignor.forNumber(random.nextInt(2)))
                                .setRebalanceTimeoutMillis(60_000)
                                .setInstanceId(isStatic ? freeInstanceId() : ""));
                loop.execute(this::beat);
            }

            /** One that is staying has crashed. */
            void stop(Departure departure) {
                readers.remove(this);
                if (departure != Departure.STAYING) {
                    send(member.heartbeat().setDeparture(departure));
                }
            }

            private String freeInstanceId() {
                return IntStream.range(0, 10)
                        .mapToObj(i -> "host-" + i)
                        .filter(id -> readers.stream()
                                .noneMatch(other ->
                                        other.member.enrolment.getInstanceId().equals(id)))
                        .findFirst()
                        .orElseThrow();
            }

            private void beat() {
                if (readers.contains(this)) {
                    if (random.nextBoolean()) {
                        member.owned.retainAll(assigned);
                    }
                    send(member.heartbeat().setMaxWaitMillis(500));
                    loop.schedule(50 + random.nextInt(300), this::beat);
                }
            }

            private void send(HeartbeatRequest.Builder request) {
                LeaderCall call = call().setHeartbeat(request).build();
                long sentMillis = loop.nowMillis();
                transmit(() -> {
                    Reply reply = new Reply();
                    replies.add(reply);
                    groups.coordinator.answer(
                            call,
                            reply.andThen(given -> transmit(() -> {
                                if (readers.contains(this) && member.id.equals(request.getMemberId())) {
                                    hear(given, sentMillis);
                                }
                            })));
                });
            }

            private void hear(LeaderReply reply, long sentMillis) {
                if (reply.getFailure().getCode() == ErrorCode.UNKNOWN_MEMBER) {
                    member = member("m" + serial++, member.enrolment.toBuilder());
                    assigned = Set.of();
                } else if (reply.hasHeartbeat() && reply.getHeartbeat().getMemberEpoch() >= member.epoch) {
                    member.epoch = reply.getHeartbeat().getMemberEpoch();
                    leaseEndMillis = Math.max(leaseEndMillis, sentMillis + SESSION_MILLIS);
                    assigned = TestMember.partitionsIn(reply.getHeartbeat().getAssignmentList());
                    takings += assigned.stream().filter(member.owned::add).count();
                    assertThat(readers.stream()
                                    .filter(reader -> loop.nowMillis() < reader.leaseEndMillis)
                                    .flatMap(reader -> reader.member.owned.stream()))
                            .as("what is being read")
                            .doesNotHaveDuplicates();
                }
            }
        }
    }
}
