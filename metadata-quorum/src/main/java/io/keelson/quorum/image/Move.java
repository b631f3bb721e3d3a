package io.keelson.quorum.image;

import java.util.List;

/**
 * A partition's way from one list of replicas to another.
 *
 * @param epoch the leader epoch in which the move began, or last dropped a replica. What an arriving replica held
 *     before then is of no use: tombstones may have been removed while nobody waited for it
 */
public record Move(List<Integer> from, List<Integer> to, int epoch) {
    public Move {
        from = List.copyOf(from);
        to = List.copyOf(to);
    }

    /** Whether it ends on the nodes that it began on, as one that has been cancelled does. */
    public boolean returns() {
        return from.size() == to.size() && from.containsAll(to);
    }
}
