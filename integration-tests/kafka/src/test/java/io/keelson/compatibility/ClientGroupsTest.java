package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.join;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.take;
import static io.keelson.compatibility.Clients.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.ConsumerGroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.UnreleasedInstanceIdException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kafka's consumer in a group, in each of its modes. */
@SuppressWarnings("removal") // Release 3.9 lacks what replaces the older calls for groups.
class ClientGroupsTest {
    private static final String MODES = "io.keelson.compatibility.GroupMode#available";

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();
    private final List<Member> members = new ArrayList<>();
    private final List<String> received = new ArrayList<>();

    @AfterEach
    void closeMembers() {
        List.copyOf(members).forEach(Member::close);
    }

    @ParameterizedTest
    @MethodSource(MODES)
    void membersComeAndGoAndEachRecordIsReadOnce(GroupMode mode) {
        String name = "sharing-" + mode;
        List<TopicPartition> topic = clients.createTopic(name, 4);
        Member first = new Member(mode, name, "client.id=first");
        writeAndRead(topic, 0, 100);

        Member second = new Member(mode, name, "client.id=second");
        pollUntil("each has two partitions", () -> first.holds(2) && second.holds(2));
        assertThat(first.revoked).hasSize(mode == GroupMode.EAGER ? 4 : 2);
        writeAndRead(topic, 100, 200);
        pollUntil("the group is stable", () -> describe(name).state() == ConsumerGroupState.STABLE);
        assertThat(describe(name).members())
                .extracting(
                        MemberDescription::clientId,
                        member -> member.assignment().topicPartitions())
                .containsExactlyInAnyOrder(
                        tuple("first", first.consumer.assignment()), tuple("second", second.consumer.assignment()));

        first.close();
        pollUntil("the second has all", () -> second.holds(4));
        writeAndRead(topic, 200, 300);
        second.close();

        assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("record", 0, 300));
        assertThat(clients.committedOffsets(name)).isEqualTo(clients.endOffsets(topic));
        assertThat(describe(name).state()).isEqualTo(ConsumerGroupState.EMPTY);
    }

    @ParameterizedTest
    @MethodSource(MODES)
    void aStaticMemberRestartsWithoutDisturbingTheOthers(GroupMode mode) {
        String name = "static-" + mode;
        List<TopicPartition> topic = clients.createTopic(name, 4);
        Member steady = new Member(mode, name, "group.instance.id=steady");
        pollUntil("the first has all", () -> steady.holds(4));
        Member before = new Member(mode, name, "group.instance.id=restarting");
        pollUntil("each has two partitions", () -> steady.holds(2) && before.holds(2));
        writeAndRead(topic, 0, 40);
        Set<TopicPartition> held = Set.copyOf(before.consumer.assignment());
        int generation = steady.consumer.groupMetadata().generationId();
        steady.revoked.clear();

        before.close();
        Member after = new Member(mode, name, "group.instance.id=restarting");
        writeAndRead(topic, 40, 80);

        assertThat(after.consumer.assignment()).isEqualTo(held);
        assertThat(steady.revoked).isEmpty();
        assertThat(steady.consumer.groupMetadata().generationId()).isEqualTo(generation);
        assertThat(received).containsExactlyInAnyOrderElementsOf(numbered("record", 0, 80));
    }

    @ParameterizedTest
    @MethodSource(MODES)
    void ofTwoLiveMembersWithOneInstanceIdOnlyOneSurvives(GroupMode mode) {
        String name = "twins-" + mode;
        clients.createTopic(name, 1);
        Member older = new Member(mode, name, "group.instance.id=twin", "enable.auto.commit=false");
        pollUntil("the older has the partition", () -> older.holds(1));

        Member younger = new Member(mode, name, "group.instance.id=twin", "enable.auto.commit=false");

        assertThatThrownBy(() -> pollUntil("one is refused", () -> false))
                .isInstanceOf(
                        mode == GroupMode.CONSUMER
                                ? UnreleasedInstanceIdException.class
                                : FencedInstanceIdException.class);
        (mode == GroupMode.CONSUMER ? younger : older).close();
        pollUntil("the other has the partition", () -> members.get(0).holds(1));
    }

    @Test
    void thePartitionsOfASilentMemberMoveWhenItsSessionEnds() {
        List<TopicPartition> topic = clients.createTopic("silent", 2);
        Member survivor = new Member(GroupMode.EAGER, "silent");
        Member silent = new Member(GroupMode.EAGER, "silent", "group.instance.id=silent", "session.timeout.ms=2000");
        pollUntil("each has a partition", () -> survivor.holds(1) && silent.holds(1));

        silent.close(); // A static member does not say that it leaves.

        writeAndRead(topic, 0, 10);
        assertThat(survivor.consumer.assignment()).containsExactlyInAnyOrderElementsOf(topic);
    }

    @ParameterizedTest
    @MethodSource(MODES)
    void aCommitKeepsItsNoteAndEpochAndTheNextMemberStartsThere(GroupMode mode) {
        String name = "commits-" + mode;
        List<TopicPartition> topic = clients.createTopic(name, 1);
        clients.write(topic, numbered("record", 0, 10));
        OffsetAndMetadata commit;
        try (Consumer<String, String> consumer = mode.consumer(clients, name, "enable.auto.commit=false")) {
            consumer.subscribe(List.of(name));
            commit = new OffsetAndMetadata(4, take(consumer, 10).get(3).leaderEpoch(), "a note");
            consumer.commitSync(Map.of(topic.get(0), commit));
        }

        try (Consumer<String, String> consumer = mode.consumer(clients, name, "enable.auto.commit=false")) {
            consumer.subscribe(List.of(name));
            assertThat(valuesOf(take(consumer, 6))).isEqualTo(numbered("record", 4, 10));
            assertThat(consumer.committed(Set.copyOf(topic))).containsExactly(entry(topic.get(0), commit));
        }
    }

    @Test
    @DisabledIfSystemProperty(named = "kafka.clients.release", matches = "3\\..*")
    void theCoordinatorMatchesAPatternAndFollowsNewPartitions() {
        clients.write(clients.createTopic("pattern-a", 1), List.of("from a"));
        clients.write(clients.createTopic("patternless", 1), List.of("from another"));

        try (Consumer<String, String> consumer = GroupMode.CONSUMER.consumer(clients, "pattern")) {
            consumer.subscribe(new SubscriptionPattern("pattern-.*"));
            assertThat(valuesOf(take(consumer, 1))).containsExactly("from a");

            clients.write(clients.createTopic("pattern-b", 1), List.of("from b"));
            assertThat(valuesOf(take(consumer, 1))).containsExactly("from b");

            join(clients.admin()
                    .createPartitions(Map.of("pattern-a", NewPartitions.increaseTo(2)))
                    .all());
            clients.write(List.of(new TopicPartition("pattern-a", 1)), List.of("from the new partition"));
            assertThat(valuesOf(take(consumer, 1))).containsExactly("from the new partition");
        }
    }

    private ConsumerGroupDescription describe(String group) {
        return join(clients.admin().describeConsumerGroups(List.of(group)).all())
                .get(group);
    }

    private void writeAndRead(List<TopicPartition> topic, int from, int to) {
        clients.write(topic, numbered("record", from, to));
        pollUntil(to + " records", () -> received.containsAll(numbered("record", from, to)));
    }

    private void pollUntil(String what, BooleanSupplier condition) {
        await(what).pollInterval(Duration.ofMillis(1)).until(() -> {
            members.forEach(member ->
                    member.consumer.poll(Duration.ofMillis(20)).forEach(record -> received.add(record.value())));
            return condition.getAsBoolean();
        });
    }

    /** A consumer of the topic that has its group's name. */
    private final class Member implements ConsumerRebalanceListener {
        private final Consumer<String, String> consumer;
        private final Set<TopicPartition> revoked = new HashSet<>();

        Member(GroupMode mode, String name, String... settings) {
            consumer = mode.consumer(clients, name, settings);
            consumer.subscribe(List.of(name), this);
            members.add(this);
        }

        boolean holds(int partitionCount) {
            return consumer.assignment().size() == partitionCount;
        }

        void close() {
            members.remove(this);
            consumer.close();
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            revoked.addAll(partitions);
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
    }
}
