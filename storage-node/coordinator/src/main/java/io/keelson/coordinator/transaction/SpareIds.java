package io.keelson.coordinator.transaction;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Replies;
import io.keelson.model.RefusedException;
import java.util.OptionalLong;

/** Producer ids that were fetched ahead of the decisions that may need them, since a decision cannot wait. */
final class SpareIds {
    private final CoordinatorHost host;
    private OptionalLong spare = OptionalLong.empty();

    SpareIds(CoordinatorHost host) {
        this.host = host;
    }

    /** Runs the task with an id at hand, or with none if the controller is out of reach. */
    void stock(Runnable then) {
        if (spare.isPresent()) {
            then.run();
            return;
        }
        host.newProducerId(answer -> {
            answer.handle(id -> spare = OptionalLong.of(id), refusal -> {});
            then.run();
        });
    }

    /** @throws RefusedException if none is at hand */
    long take() {
        long id = spare.orElseThrow(() ->
                new RefusedException(Replies.unavailable("It needs a producer id, and has no controller in reach.")));
        spare = OptionalLong.empty();
        return id;
    }
}
