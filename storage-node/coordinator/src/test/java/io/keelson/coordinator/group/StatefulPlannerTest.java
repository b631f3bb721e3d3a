package io.keelson.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.KeptState;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatefulPlannerTest {
    private final SortedMap<String, KeptState> members = new TreeMap<>();

    @Test
    void anOrphanGoesToItsWarmestCopyHoweverBusyThatIs() {
        member("busy", 1, Map.of(0, 0L, 1, 0L, 2, 16_384L));
        member("colder", 1, Map.of(2, 65_536L));
        member("idle", 1, Map.of());

        assertThat(StatefulPlanner.plan(members, 3, Map.of(0, "busy", 1, "busy"))
                        .owned()
                        .get("busy"))
                .containsExactly(0, 1, 2);
    }

    @Test
    void aNewcomerGetsItsShareOnlyOnceItHasCaughtUp() {
        Map<Integer, String> owners = Map.of(0, "old", 1, "old");
        member("old", 0, Map.of(0, 0L, 1, 0L));
        member("new", 0, Map.of());
        StatefulPlanner.Plan cold = StatefulPlanner.plan(members, 2, owners);
        assertThat(cold.owned().get("new")).isEmpty();
        assertThat(cold.standby().get("new")).containsExactly(0);

        member("new", 0, Map.of(0, 16_384L));
        assertThat(StatefulPlanner.plan(members, 2, owners)).isEqualTo(cold);

        member("new", 0, Map.of(0, 0L));
        StatefulPlanner.Plan warm = StatefulPlanner.plan(members, 2, owners);
        assertThat(warm.owned()).containsEntry("new", List.of(0)).containsEntry("old", List.of(1));
        assertThat(warm.standby().values()).allMatch(List::isEmpty);
    }

    @Test
    void aMemberThatReturnsWithItsFilesGetsThosePartitionsBackAtOnce() {
        member("first", 0, Map.of(0, 0L, 1, 1L << 20, 2, 0L, 3, 1L << 20));
        member("second", 0, Map.of(1, 0L, 3, 0L));

        assertThat(StatefulPlanner.plan(members, 4, Map.of(0, "first", 1, "first", 2, "first", 3, "first"))
                        .owned()
                        .get("second"))
                .containsExactly(1, 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterAnyChangeTheGroupComesToRestEvenAndWithAllItsStandbys(boolean keepsUnusedCopies) {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(new SplittableRandom(seed).nextLong());
            int count = 1 + random.nextInt(24);
            int standbys = random.nextInt(3);
            Map<Integer, String> owners = new HashMap<>();
            members.clear();
            for (int change = 0; change < 8; change++) {
                String id = "m" + random.nextInt(6);
                if (members.size() > 1 && members.remove(id) != null) {
                    owners.values().removeIf(id::equals);
                } else {
                    members.putIfAbsent(
                            id, KeptState.newBuilder().setStandbys(standbys).build());
                }

                StatefulPlanner.Plan plan = settle(count, owners, keepsUnusedCopies, seed);

                IntSummaryStatistics loads =
                        plan.owned().values().stream().mapToInt(List::size).summaryStatistics();
                assertThat(loads.getSum()).isEqualTo(count);
                assertThat(loads.getMax() - loads.getMin()).as("seed %d", seed).isLessThan(2);
                owners.forEach((number, owner) -> assertThat(members.keySet())
                        .filteredOn(member -> plan.standby().get(member).contains(number))
                        .hasSize(Math.min(standbys, members.size() - 1))
                        .allMatch(member -> !member.equals(owner)));
            }
        }
    }

    /** Carries out each plan, and has the members report what it leaves them with, until it stays the same. */
    private StatefulPlanner.Plan settle(int count, Map<Integer, String> owners, boolean keepsUnusedCopies, int seed) {
        StatefulPlanner.Plan last = null;
        for (int round = 0; round < 20; round++) {
            StatefulPlanner.Plan plan = StatefulPlanner.plan(members, count, owners);
            if (plan.equals(last)) {
                return plan;
            }
            last = plan;
            plan.owned()
                    .forEach((id, numbers) -> numbers.forEach(number -> {
                        String former = owners.put(number, id);
                        assertThat(former == null
                                        || former.equals(id)
                                        || members.get(id).containsLags(number))
                                .as("a live partition moves only to a copy")
                                .isTrue();
                    }));
            members.replaceAll((id, state) -> {
                KeptState.Builder next = keepsUnusedCopies
                        ? state.toBuilder()
                        : state.toBuilder().clearLags();
                Stream.concat(plan.owned().get(id).stream(), plan.standby().get(id).stream())
                        .forEach(number -> next.putLags(number, 0));
                return next.build();
            });
        }
        throw new AssertionError("Seed " + seed + " does not come to rest");
    }

    private void member(String id, int standbys, Map<Integer, Long> lags) {
        members.put(
                id,
                KeptState.newBuilder().setStandbys(standbys).putAllLags(lags).build());
    }
}
