package io.keelson.replication;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides, for a leader, who should join or leave the ISR and whether the leader itself is the one at fault. It only
 * ever asks: the controller makes the change.
 */
final class IsrKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(IsrKeeper.class);

    private final String name;
    private final int self;
    private final InSyncSet inSync;
    private final Followers followers;
    private final ReplicationMetrics metrics;

    IsrKeeper(String name, int self, InSyncSet inSync, Followers followers, ReplicationMetrics metrics) {
        this.name = name;
        this.self = self;
        this.inSync = inSync;
        this.followers = followers;
        this.metrics = metrics;
    }

    /** Proposes to add the replicas that are synced through the offset. */
    void admit(List<Integer> replicas, long offset) {
        if (inSync.proposal() != null || inSync.members().size() == replicas.size()) {
            return;
        }
        List<Integer> joining = replicas.stream()
                .filter(id -> !inSync.members().contains(id) && followers.mayJoin(id, offset))
                .toList();
        // A proposal names the run of each member, and one whose node is down has none.
        if (joining.isEmpty() || !inSync.members().stream().allMatch(id -> id == self || followers.isUp(id))) {
            return;
        }
        joining.forEach(followers::forgive);
        metrics.isrExpansions().inc();
        propose(Stream.concat(inSync.members().stream(), joining.stream()));
    }

    /** Proposes to drop the members that hold writes back, or returns why the leader should go instead. */
    Optional<String> weed(long nowMillis) {
        List<Integer> silent = new ArrayList<>();
        List<Integer> leaving = new ArrayList<>();
        for (int id : inSync.members()) {
            Followers.Health health = id == self ? Followers.Health.WELL : followers.examine(id, nowMillis);
            if (health == Followers.Health.STARVED) {
                return Optional.of("its disk does not answer reads");
            }
            if (health == Followers.Health.SILENT) {
                silent.add(id);
            }
            if (health != Followers.Health.WELL) {
                leaving.add(id);
            }
        }
        // The controller would have fenced these by now if they were down, so the fault is likely on this side.
        if (!silent.isEmpty() && inSync.members().size() - silent.size() < inSync.minimum()) {
            return Optional.of("it cannot reach replicas " + silent);
        }
        if (!leaving.isEmpty() && inSync.proposal() == null) {
            LOG.warn(
                    "{}: asking to drop {} from the ISR, for being silent, too far behind or out of space",
                    name,
                    leaving);
            metrics.isrShrinks().inc();
            propose(inSync.members().stream().filter(id -> !leaving.contains(id)));
        }
        return Optional.empty();
    }

    private void propose(Stream<Integer> isr) {
        inSync.propose(isr.map(followers::incarnationOf).toList());
    }
}
