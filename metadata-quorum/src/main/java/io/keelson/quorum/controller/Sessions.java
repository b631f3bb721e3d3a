package io.keelson.quorum.controller;

import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * What this controller has heard from the current run of each node. It is soft state: each term starts with a roll
 * call, in which every unfenced node is {@link Standing#UNHEARD} until it speaks or is found to be gone.
 */
final class Sessions {
    /** More than the time between heartbeats, by which nodes that fall silent together can seem to differ. */
    private static final long SILENCE_SPREAD_MILLIS = 400;

    /** What the controller believes of one run of a node. */
    enum Standing {
        UNHEARD,
        ALIVE,
        GONE
    }

    private static final class Session {
        final long epoch;
        Standing standing = Standing.UNHEARD;
        long lastHeardMillis;
        boolean stopping;
        boolean replaced;

        Session(long epoch, long nowMillis) {
            this.epoch = epoch;
            this.lastHeardMillis = nowMillis;
        }
    }

    private final SortedMap<Integer, Session> byNode = new TreeMap<>();
    private final long timeoutMillis;
    private final LongSupplier clockMillis;

    Sessions(MetadataImage image, long timeoutMillis, LongSupplier clockMillis) {
        this.timeoutMillis = timeoutMillis;
        this.clockMillis = clockMillis;
        image.nodes().values().stream().filter(node -> !node.fenced()).forEach(this::sessionOf);
    }

    /** Counts the silence from before this term against a node that has not spoken in it. */
    void backdate(int nodeId, long silentMillis) {
        Session session = byNode.get(nodeId);
        if (session != null && session.standing == Standing.UNHEARD) {
            session.lastHeardMillis = clockMillis.getAsLong() - silentMillis;
        }
    }

    /** Returns whether this is news: the node was not known to be alive. */
    boolean onHeartbeat(NodeRegistration node, boolean stopping) {
        Session session = sessionOf(node);
        Standing before = session.standing;
        session.lastHeardMillis = clockMillis.getAsLong();
        session.stopping |= stopping || node.stopping();
        session.standing = session.stopping || session.replaced ? Standing.GONE : Standing.ALIVE;
        return session.standing == Standing.ALIVE && before != Standing.ALIVE;
    }

    void onRefused(int nodeId) {
        Session session = byNode.get(nodeId);
        if (session != null) {
            session.standing = Standing.GONE;
        }
    }

    /** Another process has asked to take this run's place. */
    void onReplaced(NodeRegistration node) {
        Session session = sessionOf(node);
        session.replaced = true;
        session.standing = Standing.GONE;
    }

    /** Gives up on the silent. It waits a little for others that are nearly due, so that they are fenced together. */
    void expire() {
        long nowMillis = clockMillis.getAsLong();
        List<Session> open = byNode.values().stream()
                .filter(session -> session.standing != Standing.GONE)
                .toList();
        boolean anyNearlyDue = open.stream()
                .mapToLong(session -> timeoutMillis - (nowMillis - session.lastHeardMillis))
                .anyMatch(leftMillis -> leftMillis > 0 && leftMillis <= SILENCE_SPREAD_MILLIS);
        long limitMillis = timeoutMillis + (anyNearlyDue ? SILENCE_SPREAD_MILLIS : 0);
        for (Session session : open) {
            if (nowMillis - session.lastHeardMillis >= limitMillis) {
                session.standing = Standing.GONE;
            }
        }
    }

    Standing standing(NodeRegistration node) {
        return find(node).map(session -> session.standing).orElse(Standing.GONE);
    }

    boolean isStopping(NodeRegistration node) {
        return find(node).filter(session -> session.stopping).isPresent();
    }

    /** Whether the node may be made a leader. */
    boolean isServing(NodeRegistration node) {
        return node.isStorage() && !node.fenced() && standing(node) == Standing.ALIVE;
    }

    boolean isRollCallComplete() {
        return byNode.values().stream().noneMatch(session -> session.standing == Standing.UNHEARD);
    }

    private Optional<Session> find(NodeRegistration node) {
        return Optional.ofNullable(byNode.get(node.id())).filter(session -> session.epoch == node.epoch());
    }

    private Session sessionOf(NodeRegistration node) {
        Session session = find(node).orElseGet(() -> new Session(node.epoch(), clockMillis.getAsLong()));
        byNode.put(node.id(), session);
        return session;
    }
}
