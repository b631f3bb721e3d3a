package io.keelson.quorum.raft;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What this node knows of the others in any role: which are dead, and which want the log. Every voter keeps the
 * announcements, so that a new leader feeds the observers without waiting to be found. Runs on Raft's loop.
 */
final class Peers {
    private static final int MAX_OBSERVERS = 4096;

    /** A member that has asked for the log. */
    record Announcement(Member member, boolean mayVote, long heardMillis) {}

    private final Timing timing;
    private final Set<Integer> deadNodeIds = new TreeSet<>();
    private final Map<Integer, Announcement> announcements = new TreeMap<>();

    Peers(Timing timing) {
        this.timing = timing;
    }

    void markDead(int nodeId) {
        deadNodeIds.add(nodeId);
        announcements.remove(nodeId);
    }

    void markAlive(int nodeId) {
        deadNodeIds.remove(nodeId);
    }

    boolean isDead(int nodeId) {
        return deadNodeIds.contains(nodeId);
    }

    void onAnnouncement(Member from, boolean mayVote) {
        if (announcements.size() < MAX_OBSERVERS || announcements.containsKey(from.nodeId())) {
            announcements.put(from.nodeId(), new Announcement(from, mayVote, timing.nowMillis()));
        }
    }

    void forgetSilent() {
        announcements.values().removeIf(announcement -> timing.isSilentSince(announcement.heardMillis()));
    }

    Collection<Announcement> announcements() {
        return announcements.values();
    }

    boolean hasOfferedToVote(Member member) {
        Announcement latest = announcements.get(member.nodeId());
        return latest != null && latest.member().equals(member) && latest.mayVote();
    }
}
