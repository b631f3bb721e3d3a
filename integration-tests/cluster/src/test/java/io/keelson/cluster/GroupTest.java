package io.keelson.cluster;

import static io.keelson.cluster.Member.pollUntil;
import static io.keelson.cluster.Member.settle;
import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.GroupMetadata;
import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OffsetReset;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Consumer groups on three nodes, through the SDK and the command line. Each test's group is named as its topic. */
class GroupTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    /** Longer than any test waits, so that only a clean handover can satisfy one. */
    private static final Duration LONG = Duration.ofMinutes(10);

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        cluster = Cluster.start(SANDBOX, 3, Map.of("offsets.topic.num.partitions", "1"));
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void membersSharePartitionsAndHandThemOverWithoutRepeatingARecord() {
        List<TopicPartition> partitions = create("share", 4);
        writeToEach(partitions, "a");
        try (Member first = member("share").read(4)) {
            try (Member second = member("share")) {
                settle(4, first, second);
                Set<TopicPartition> moved = second.consumer.assignment();
                assertThat(moved).hasSize(2);
                assertThat(first.events).containsExactly("assigned " + partitions, "revoked " + moved);

                writeToEach(partitions, "b");
                pollUntil("both read", () -> first.values.size() + second.values.size() >= 8, first, second);
                assertThat(second.values).containsExactly("b", "b");
            }
            settle(4, first);
            writeToEach(partitions, "c");
            assertThat(first.read(10).values).containsExactly("a", "a", "a", "a", "b", "b", "c", "c", "c", "c");
        }
    }

    @Test
    void aMemberBeyondThePartitionCountStandsIdleUntilItIsNeeded() {
        TopicPartition partition = create("idle", 1).get(0);
        try (Member busy = member("idle");
                Member idle = member("idle")) {
            settle(1, busy);
            settle(1, busy, idle);
            assertThat(idle.events).isEmpty();

            busy.consumer.unsubscribe();
            cluster.write(partition, "a");
            assertThat(idle.consumer.poll(Sandbox.PATIENCE)).hasSize(1);
            assertThat(busy.events).containsExactly("assigned [idle-0]", "revoked [idle-0]");
        }
    }

    @Test
    void aListenerCommitsOnCloseEvenAfterAWakeupAndTheNextOwnerStartsThere() {
        TopicPartition partition = create("listener", 1).get(0);
        cluster.write(partition, "a", "b", "c");
        Position afterFirst = cluster.read(partition).get(0).nextPosition();
        Map<TopicPartition, OffsetAndMetadata> offsets = Map.of(partition, new OffsetAndMetadata(afterFirst, "größe"));
        try (Member first = new Member(builder("listener").enableAutoCommit(false), "listener").read(3)) {
            first.onRevoked = () -> {
                assertThatThrownBy(() -> first.consumer.poll(Duration.ZERO)).hasMessageContaining("cannot call poll");
                first.consumer.commitSync(offsets);
            };
            first.consumer.wakeup();
        }
        try (Member second = member("listener")) {
            assertThat(second.consumer.committed(List.of(partition))).isEqualTo(offsets);
            assertThat(second.read(2).values).containsExactly("b", "c");
        }
    }

    @Test
    void aStaticMemberGetsItsPartitionsBackAndNobodyElseNotices() {
        create("static", 2);
        try (Member other = member("static")) {
            Set<TopicPartition> its;
            try (Member before = new Member(builder("static").groupInstanceId("one"), "static")) {
                pollUntil("one each", () -> other.partitionCount() == 1 && before.partitionCount() == 1, other, before);
                its = before.consumer.assignment();
            }
            other.events.clear();
            try (Member after = new Member(builder("static").groupInstanceId("one"), "static")) {
                settle(2, other, after);
                assertThat(after.consumer.assignment()).isEqualTo(its);
                assertThat(other.events).isEmpty();
            }
        }
    }

    @Test
    void aSecondConsumerWithOneInstanceIdWaitsAndSaysWhy() {
        create("twin", 1);
        List<Trouble> troubles = new CopyOnWriteArrayList<>();
        try (Member first = new Member(builder("twin").groupInstanceId("one"), "twin");
                Member twin = new Member(builder("twin").groupInstanceId("one").onTrouble(troubles::add), "twin")) {
            settle(1, first);
            pollUntil(
                    "a warning",
                    () -> troubles.stream().anyMatch(trouble -> trouble.reason() == Reason.INSTANCE_ID_IN_USE),
                    first,
                    twin);
            first.consumer.close();
            settle(1, twin);
        }
    }

    @Test
    void newPartitionsAndMatchingTopicsAreReadFromTheirBeginningEvenUnderLatest() {
        TopicPartition old = create("match.a", 1).get(0);
        cluster.write(old, "before");
        try (Member member = new Member(builder("match").autoOffsetReset(OffsetReset.LATEST))) {
            member.consumer.subscribe(Pattern.compile("match\\..*"), member);
            settle(1, member);

            cluster.admin().alterTopic(TopicChange.of("match.a").withPartitions(2));
            cluster.write(new TopicPartition("match.a", 1), "new partition");
            cluster.write(create("match.b", 1).get(0), "new topic");
            assertThat(member.read(2).values).containsExactlyInAnyOrder("new partition", "new topic");

            cluster.admin().deleteTopic("match.b");
            cluster.write(create("match.b", 1).get(0), "created again");
            assertThat(member.read(3).values).endsWith("created again");
            assertThat(member.events).endsWith("revoked [match.b-0]", "assigned [match.b-0]");
        }
    }

    @Test
    void theRangeAssignorKeepsPartitionsOfOneNumberTogether() {
        create("left", 2);
        create("right", 2);
        ConsumerBuilder<String, String> builder = builder("range").set("group.remote.assignor", "range");
        try (Member first = new Member(builder, "left", "right");
                Member second = new Member(builder, "left", "right")) {
            pollUntil("two each", () -> first.partitionCount() == 2 && second.partitionCount() == 2, first, second);
            assertThat(first.consumer.assignment().stream()
                            .map(TopicPartition::partition)
                            .distinct())
                    .hasSize(1);

            first.consumer.subscribe(List.of("left"));
            settle(4, first, second);
            assertThat(first.consumer.assignment())
                    .noneMatch(partition -> partition.topic().equals("right"));
        }
    }

    @Test
    void aMemberThatStopsPollingLosesItsPartitionsAndCannotCommit() {
        TopicPartition partition = create("stall", 1).get(0);
        cluster.write(partition, "a");
        try (Member slow = new Member(builder("stall").maxPollInterval(Duration.ofSeconds(2)), "stall").read(1)) {
            GroupMetadata before = slow.consumer.groupMetadata();
            try (Member next = member("stall")) {
                cluster.write(partition, "b");
                assertThat(next.read(2).values).containsExactly("a", "b");
            }
            assertThatThrownBy(slow.consumer::commitSync)
                    .isInstanceOfSatisfying(
                            NotWrittenException.class,
                            failure -> assertThat(failure.reason()).isEqualTo(Reason.UNKNOWN_MEMBER))
                    .hasMessageContaining("max.poll.interval.ms");

            cluster.write(partition, "c");
            assertThat(slow.read(2).values).containsExactly("a", "c");
            assertThat(slow.events).containsExactly("assigned [stall-0]", "lost [stall-0]", "assigned [stall-0]");
            assertThat(slow.consumer.groupMetadata().memberId()).isNotEqualTo(before.memberId());
        }
    }

    @Test
    void aFrozenMemberIsRemovedAndOnWakingNeitherPrintsNorCommitsWhatIsNoLongerItsOwn() {
        TopicPartition partition = create("zombie", 1).get(0);
        cluster.write(partition, "a");
        Run zombie = cluster.keelson("consume zombie --group zombie --from-beginning --set session.timeout.ms=2000"
                        + " --set auto.commit.interval.ms=600000")
                .awaitOut("a");
        signal("-STOP", zombie);
        try (Member next = member("zombie")) {
            cluster.write(partition, "b");
            assertThat(next.read(2).values).containsExactly("a", "b");
            next.consumer.commitSync();

            signal("-CONT", zombie);
            zombie.awaitErr("no partition to spare").terminate();
            assertThat(zombie.out()).isEqualTo("a\n");
            assertThat(next.consumer
                            .committed(List.of(partition))
                            .get(partition)
                            .offset())
                    .isEqualTo(2);
        }
    }

    @Test
    void theSuccessorOfAKilledMemberStartsWhereLatestPutThatOne() {
        TopicPartition partition = create("crash", 1).get(0);
        cluster.write(partition, "old");
        Run doomed = cluster.keelson("consume crash --group crash --set session.timeout.ms=2000 --set"
                        + " auto.commit.interval.ms=600000")
                .awaitErr("so it starts at the end");
        try (Member next = new Member(builder("crash").autoOffsetReset(OffsetReset.LATEST), "crash")) {
            await("a start")
                    .until(() -> !next.consumer.committed(List.of(partition)).isEmpty());
            cluster.write(partition, "a");
            doomed.awaitOut("a").kill();
            cluster.write(partition, "b");
            assertThat(next.read(2).values).containsExactly("a", "b");
        }
    }

    @Test
    void theCommandCommitsExactlyWhatItPrintsAndHandsOverOnASignal() {
        TopicPartition partition = create("command", 2).get(0);
        cluster.write(partition, "a", "b", "c");
        String consume = "consume command --group command --set session.timeout.ms=600000"
                + " --set auto.commit.interval.ms=600000";

        assertThat(cluster.keelson(consume + " --from-beginning --max 1")
                        .succeeds()
                        .out())
                .isEqualTo("a\n");
        cluster.keelson(consume + " --from-beginning").awaitOut("b\nc\n").terminate();
        cluster.write(partition, "d");
        Run full = SANDBOX.startProgram(
                cluster.environment(),
                "sh",
                "-c",
                "\"$0\" " + consume + " >/dev/full",
                Sandbox.CHECKOUT.resolve("keelson"));
        full.failsWith("Cannot write to standard output");
        assertThat(cluster.keelson(consume + " --until-end --isolation read_committed")
                        .succeeds()
                        .out())
                .isEqualTo("d\n");
    }

    @Test
    void aConsumerWithItsOwnPartitionsKeepsOffsetsInAGroupThatHasNoMembers() {
        TopicPartition partition = create("manual", 1).get(0);
        cluster.write(partition, "a");
        try (Member first = new Member(builder("manual"))) {
            first.consumer.assign(List.of(partition));
            first.read(1);
        }
        cluster.write(partition, "b");
        try (Member second = new Member(builder("manual").enableAutoCommit(false));
                Member member = member("manual")) {
            second.consumer.assign(List.of(partition));
            assertThat(second.read(1).values).containsExactly("b");

            settle(1, member);
            assertThatThrownBy(second.consumer::commitSync)
                    .isInstanceOfSatisfying(
                            NotWrittenException.class,
                            failure -> assertThat(failure.reason()).isEqualTo(Reason.GROUP_NOT_EMPTY));
        }
    }

    @Test
    void aReadCommittedMemberTakesAnOpenTransactionAsTheEndAndSkipsAnAbortedOne() {
        TopicPartition partition = create("isolation", 1).get(0);
        List<TopicPartition> partitions = List.of(partition);
        cluster.write(partition, "a");
        try (Producer<String, String> producer =
                        cluster.producer().transactionalId("isolation").build();
                Member member =
                        new Member(builder("isolation").isolationLevel(IsolationLevel.READ_COMMITTED), "isolation")) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("isolation", "aborted")).join();
            cluster.write(partition, "b");

            assertThat(cluster.values(partition)).containsExactly("a", "aborted", "b");
            assertThat(member.read(1).consumer.currentLag(partition)).hasValue(0);
            assertThat(member.consumer.endOffsets(partitions).get(partition).offset())
                    .isEqualTo(1);
            member.consumer.seekToEnd(partitions);
            assertThat(member.consumer.position(partition).offset()).isEqualTo(1);

            producer.abortTransaction();
            assertThat(member.read(2).values).containsExactly("a", "b");
            pollUntil(
                    "a position past the marker",
                    () -> member.consumer.position(partition).offset() == 4,
                    member);
        }
    }

    @Test
    void aNewOwnerWaitsForTheTransactionThatHoldsItsOffset() {
        TopicPartition partition = create("pending", 1).get(0);
        cluster.write(partition, "a", "b");
        List<Trouble> troubles = new CopyOnWriteArrayList<>();
        try (Producer<String, String> producer =
                        cluster.producer().transactionalId("pending").build();
                Member next = new Member(builder("pending").onTrouble(troubles::add), "pending")) {
            producer.initTransactions();
            producer.beginTransaction();
            try (Member first = new Member(builder("pending").enableAutoCommit(false), "pending").read(2)) {
                producer.sendOffsetsToTransaction(
                        Map.of(partition, OffsetAndMetadata.of(Position.at(1))), first.consumer.groupMetadata());
            }
            pollUntil(
                    "a warning",
                    () -> troubles.stream().anyMatch(trouble -> trouble.reason() == Reason.OFFSETS_PENDING),
                    next);

            producer.commitTransaction();
            assertThat(next.read(1).values).containsExactly("b");
        }
    }

    @Test
    void badInputIsRefusedWithItsRemedy() {
        TopicPartition partition = create("bad", 1).get(0);
        try (Member hasty = new Member(builder("bad").sessionTimeout(Duration.ofMillis(5)), "bad");
                Member member = member("bad");
                Consumer<String, String> groupless = cluster.consumer().build()) {
            assertThatThrownBy(() -> hasty.consumer.poll(Sandbox.PATIENCE))
                    .hasMessageContaining("session.timeout.ms cannot be 5");
            assertThatThrownBy(groupless::commitSync).hasMessageContaining("Set group.id");
            assertThatThrownBy(() -> groupless.subscribe(List.of("bad"))).hasMessageContaining("Set group.id");

            settle(1, member);
            OffsetAndMetadata wordy = new OffsetAndMetadata(Position.at(0), "x".repeat(5000));
            assertThatThrownBy(() -> member.consumer.commitSync(Map.of(partition, wordy)))
                    .hasMessageContaining("offset.metadata.max.bytes");

            member.consumer.subscribe(Pattern.compile("(?=b)bad"));
            assertThatThrownBy(() -> member.consumer.poll(Sandbox.PATIENCE)).hasMessageContaining("RE2");
            member.consumer.subscribe(List.of("bad"));
            settle(1, member);
        }
    }

    @Test
    void aMemberKeepsItsPartitionsAndItsCommitsWhenTheCoordinatorIsKilled() {
        TopicPartition partition = create("failover", 1).get(0);
        cluster.write(partition, "a");
        try (Member member = member("failover").read(1)) {
            member.consumer.commitSync();
            cluster.kill(cluster.leaderOf(new TopicPartition("__groups", 0)));
            assertThat(member.consumer
                            .committed(List.of(partition))
                            .get(partition)
                            .offset())
                    .isEqualTo(1);

            cluster.write(partition, "b");
            CompletableFuture<Long> committed = new CompletableFuture<>();
            member.read(2)
                    .consumer
                    .commitAsync((offsets, failure) -> committed.complete(
                            failure == null ? offsets.get(partition).offset() : -1));
            assertThat(committed).succeedsWithin(Sandbox.PATIENCE).isEqualTo(2L);
            assertThat(member.events).containsExactly("assigned [failover-0]");
        } finally {
            cluster.startAll();
        }
    }

    private static ConsumerBuilder<String, String> builder(String group) {
        return cluster.consumer().groupId(group).sessionTimeout(LONG).autoCommitInterval(LONG);
    }

    private static Member member(String name) {
        return new Member(builder(name), name);
    }

    private static List<TopicPartition> create(String topic, int partitions) {
        cluster.create(NewTopic.named(topic).withPartitions(partitions));
        return IntStream.range(0, partitions)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    private static void writeToEach(List<TopicPartition> partitions, String value) {
        partitions.forEach(partition -> cluster.write(partition, value));
    }

    private static void signal(String name, Run run) {
        SANDBOX.startProgram(
                        Map.of(),
                        "sh",
                        "-c",
                        "kill " + name + " " + run.handle().pid())
                .succeeds();
    }
}
