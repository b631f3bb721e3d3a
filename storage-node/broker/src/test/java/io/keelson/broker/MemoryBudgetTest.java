package io.keelson.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.Counter;
import io.keelson.loop.ManualLoop;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final ManualLoop loop = new ManualLoop();
    private final MemoryBudget budget = new MemoryBudget(loop, 100, new Counter());
    private final List<String> woken = new ArrayList<>();

    @Test
    void waitersWakeInTurnWhileThereIsRoom() {
        budget.charge(1000);
        budget.await(() -> woken.add("takes nothing"));
        budget.await(() -> {
            woken.add("takes all");
            budget.charge(100);
        });
        budget.await(() -> woken.add("last"));

        budget.release(900);
        loop.advance(10);
        assertThat(woken).isEmpty();

        budget.release(100);
        loop.advance(10);
        assertThat(woken).containsExactly("takes nothing", "takes all");

        budget.release(100);
        loop.advance(10);
        assertThat(woken).endsWith("last");
        assertThat(budget.isContended()).isFalse();
    }

    @Test
    void aWaiterThatLeavesPassesItsTurnOn() {
        Runnable leaving = () -> woken.add("leaving");
        budget.charge(100);
        budget.await(leaving);
        budget.await(() -> woken.add("staying"));

        budget.release(100);
        budget.stopWaiting(leaving);
        loop.advance(10);

        assertThat(woken).containsExactly("staying");
    }
}
