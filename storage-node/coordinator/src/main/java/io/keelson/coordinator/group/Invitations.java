package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.Clocks;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The member ids that have been given out and not yet joined with. They are not stored, and a flood pushes the oldest
 * out: a client whose id is forgotten only has to ask for another.
 */
final class Invitations {
    private static final int MAX_OPEN = 1000;

    private record Guest(String group, String memberId) {}

    private final Clocks clocks;
    private final Map<Guest, Long> endMillis = new LinkedHashMap<>();

    Invitations(Clocks clocks) {
        this.clocks = clocks;
    }

    void add(String group, String memberId, int forMillis) {
        endMillis.put(new Guest(group, memberId), clocks.awakeMillis() + forMillis);
        if (endMillis.size() > MAX_OPEN) {
            endMillis.remove(endMillis.keySet().iterator().next());
        }
    }

    boolean isOpen(String group, String memberId) {
        return clocks.awakeMillis() <= endMillis.getOrDefault(new Guest(group, memberId), Long.MIN_VALUE);
    }

    void remove(String group, String memberId) {
        endMillis.remove(new Guest(group, memberId));
    }
}
