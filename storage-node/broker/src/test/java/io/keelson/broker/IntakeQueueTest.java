package io.keelson.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.broker.IntakeQueue.Cost;
import io.keelson.loop.ManualLoop;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IntakeQueueTest {
    private final ManualLoop loop = new ManualLoop();
    private final IntakeQueue queue = new IntakeQueue(loop, 100);
    private final List<String> done = new ArrayList<>();

    @Test
    void aRunOfCostlyBatchesYieldsToTheLoopAndToOtherPartitionsAndKeepsItsOrder() {
        Stream.of("a1", "a2", "a3").forEach(name -> submit(0, Cost.INFLATES, name, 15));
        submit(0, Cost.PLAIN, "a4", 0);
        submit(1, Cost.INFLATES, "b", 0);
        submit(2, Cost.PLAIN, "c", 0);
        loop.execute(() -> done.add("other work"));
        loop.advance(100);
        assertThat(done).containsExactly("a1", "c", "other work", "a2", "b", "a3", "a4");
    }

    @Test
    void onlyBatchesThatMayGrowWaitForWhatHasGrownToBeLetGo() {
        queue.addGrowth(100);
        submit(0, Cost.MAY_GROW, "a", 0);
        submit(1, Cost.INFLATES, "b", 0);
        loop.advance(100);
        assertThat(done).containsExactly("b");

        queue.addGrowth(-1);
        loop.settle();
        assertThat(done).containsExactly("b", "a");
    }

    private void submit(int partition, Cost cost, String name, long millis) {
        queue.submit(new PartitionId(new TopicId(1, 1), partition), cost, () -> {
            loop.freeze(millis);
            done.add(name);
        });
    }
}
