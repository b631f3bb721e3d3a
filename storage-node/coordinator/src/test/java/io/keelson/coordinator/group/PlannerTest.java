package io.keelson.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.Assignor;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlannerTest {
    private static final int SEEDS = Integer.getInteger("keelson.seeds", 300);

    @Test
    void eachPartitionGoesToOneSubscriberAndNoneCouldMoveToOneWithTwoFewer() {
        forEachSeed(random -> {
            List<Topics.Shape> topics = topics(random);
            SortedMap<String, List<Topics.Shape>> subscriptions = subscriptions(
                    random,
                    () -> topics.stream().filter(any -> random.nextBoolean()).toList());
            Map<PartitionId, String> owners = new HashMap<>();
            partitionsOf(topics).forEach(partition -> owners.put(partition, "m" + random.nextInt(12)));

            Map<String, Set<PartitionId>> plan = Planner.plan(Assignor.UNIFORM, subscriptions, owners);

            assertThat(plan.values().stream().flatMap(Set::stream))
                    .containsExactlyInAnyOrderElementsOf(partitionsOf(subscriptions.values().stream()
                            .flatMap(List::stream)
                            .distinct()
                            .toList()));
            subscriptions.forEach((member, wanted) -> {
                List<PartitionId> eligible = partitionsOf(wanted);
                assertThat(eligible).containsAll(plan.get(member));
                assertThat(plan.values())
                        .filteredOn(held -> held.size() >= plan.get(member).size() + 2)
                        .allMatch(held -> Collections.disjoint(held, eligible));
            });
            assertThat(Planner.plan(Assignor.UNIFORM, subscriptions, ownersIn(plan)))
                    .isEqualTo(plan);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"UNIFORM", "RANGE"})
    void aJoinMovesOnlyWhatTheNewcomerGetsAndALeaveOnlyWhatTheLeaverHad(Assignor assignor) {
        forEachSeed(random -> {
            List<Topics.Shape> topics = topics(random);
            SortedMap<String, List<Topics.Shape>> subscriptions = subscriptions(random, () -> topics);
            Map<String, Set<PartitionId>> before = Planner.plan(assignor, subscriptions, Map.of());

            subscriptions.put("newcomer", topics);
            Map<String, Set<PartitionId>> joined = Planner.plan(assignor, subscriptions, ownersIn(before));
            before.forEach((member, held) -> assertThat(held).containsAll(joined.get(member)));

            subscriptions.remove("m0");
            Planner.plan(assignor, subscriptions, ownersIn(joined))
                    .forEach((member, held) -> assertThat(held).containsAll(joined.get(member)));
        });
    }

    @Test
    void rangeKeepsPartitionsOfOneNumberTogetherAndSpreadsTheNumbersEvenly() {
        forEachSeed(random -> {
            List<Topics.Shape> topics = topics(random);
            Map<PartitionId, String> scattered = new HashMap<>();
            partitionsOf(topics).forEach(partition -> scattered.put(partition, "m" + random.nextInt(12)));

            Map<String, Set<PartitionId>> plan =
                    Planner.plan(Assignor.RANGE, subscriptions(random, () -> topics), scattered);

            List<List<Integer>> numbers = plan.values().stream()
                    .map(held ->
                            held.stream().map(PartitionId::index).distinct().toList())
                    .toList();
            assertThat(ownersIn(plan).keySet()).containsExactlyInAnyOrderElementsOf(partitionsOf(topics));
            assertThat(numbers.stream().flatMap(List::stream)).doesNotHaveDuplicates();
            assertThat(numbers).allMatch(some -> numbers.stream().allMatch(others -> some.size() - others.size() <= 1));
        });
    }

    private static void forEachSeed(Consumer<Random> property) {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            assertThatCode(() -> property.accept(random)).as("seed %d", seed).doesNotThrowAnyException();
        }
    }

    private static List<Topics.Shape> topics(Random random) {
        return IntStream.rangeClosed(0, random.nextInt(5))
                .mapToObj(i -> new Topics.Shape(new TopicId(1, i), "t" + i, 1 + random.nextInt(20)))
                .toList();
    }

    private static SortedMap<String, List<Topics.Shape>> subscriptions(
            Random random, Supplier<List<Topics.Shape>> topics) {
        SortedMap<String, List<Topics.Shape>> subscriptions = new TreeMap<>();
        IntStream.rangeClosed(0, random.nextInt(10)).forEach(i -> subscriptions.put("m" + i, topics.get()));
        return subscriptions;
    }

    private static List<PartitionId> partitionsOf(List<Topics.Shape> topics) {
        return topics.stream()
                .flatMap(topic -> IntStream.range(0, topic.partitions()).mapToObj(i -> new PartitionId(topic.id(), i)))
                .toList();
    }

    private static Map<PartitionId, String> ownersIn(Map<String, Set<PartitionId>> plan) {
        Map<PartitionId, String> owners = new HashMap<>();
        plan.forEach((member, held) -> held.forEach(partition -> owners.put(partition, member)));
        return owners;
    }
}
