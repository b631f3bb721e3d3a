package io.keelson.replication;

import static io.keelson.model.Invariant.check;

import io.keelson.proto.peer.v1.ProposeIsr;
import io.keelson.proto.peer.v1.ReplicaIncarnation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A leader's ISR: the one that the controller has committed, and at most one change that it has proposed.
 *
 * <p>A proposal is never withdrawn, since a copy of it may be on its way for any length of time. It ends when the
 * partition epoch moves: by then it has been applied, or never can be.
 */
final class InSyncSet {
    private Assignment assignment;
    private @Nullable ProposeIsr proposal;

    /** The committed members and the proposed ones. Any of them could be the next leader. */
    private List<Integer> possibleMembers;

    InSyncSet(Assignment assignment) {
        this.assignment = assignment;
        this.possibleMembers = assignment.isr();
    }

    void update(Assignment next) {
        if (next.partitionEpoch() != assignment.partitionEpoch()) {
            proposal = null;
            possibleMembers = next.isr();
        }
        assignment = next;
    }

    Assignment assignment() {
        return assignment;
    }

    List<Integer> members() {
        return assignment.isr();
    }

    List<Integer> possibleMembers() {
        return possibleMembers;
    }

    /** Whether a move is adding this replica, and no write waits for it yet. */
    boolean isStillArriving(int nodeId) {
        return !assignment.arriving().isEmpty()
                && assignment.arriving().contains(nodeId)
                && !possibleMembers.contains(nodeId);
    }

    int minimum() {
        return assignment.minInSync();
    }

    boolean meetsMinimum() {
        return members().size() >= minimum();
    }

    @Nullable
    ProposeIsr proposal() {
        return proposal;
    }

    void propose(List<ReplicaIncarnation> isr) {
        check(proposal == null, "one change is proposed at a time", assignment);
        proposal = ProposeIsr.newBuilder().addAllIsr(isr).build();
        possibleMembers = Stream.concat(members().stream(), isr.stream().map(ReplicaIncarnation::getNodeId))
                .distinct()
                .toList();
    }
}
