package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.KeptState;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatefulGroupTest extends Stage {
    @Test
    void aNumberNeverHasTwoOwnersThoughTheyReadDifferentTopics() {
        host.shape("orders-v2", 4);
        TestMember old = member("old", keeping("orders", Map.of()));
        settle(old);
        TestMember upgraded = member("upgraded", keeping("orders-v2", Map.of()));
        List<Integer> standby = upgraded.beat().get().getHeartbeat().getStandbyList();
        assertThat(standby).containsExactly(0, 1);
        assertThat(upgraded.owned).isEmpty();

        upgraded.enrolment = keeping("orders-v2", Map.of(0, 0L, 1, 0L)).build();
        settle(upgraded);
        assertThat(upgraded.owned).as("until the old one has let go").isEmpty();

        settle(old, upgraded);
        assertThat(upgraded.owned).containsExactly(host.partition("orders-v2", 0), host.partition("orders-v2", 1));
        assertThat(old.owned).containsExactly(orders(2), orders(3));
    }

    @Test
    void aNewCoordinatorKnowsWhoseCopyIsWarmest() {
        TestMember owner = member("owner", keeping("orders", Map.of()));
        settle(owner);
        TestMember cold = member("cold", keeping("orders", Map.of(3, 1L << 20)));
        TestMember warmer = member("warmer", keeping("orders", Map.of(3, 1L << 15)));
        settle(owner, cold, warmer);

        groups.failOver();
        owner.depart(Departure.LEAVING);
        settle(cold, warmer);

        assertThat(warmer.owned).contains(orders(3));
    }

    private static Enrolment.Builder keeping(String topic, Map<Integer, Long> lags) {
        return enrolment()
                .setTopics(0, topic)
                .setAssignor(Assignor.RANGE)
                .setState(KeptState.newBuilder().putAllLags(lags));
    }
}
