package io.keelson.chaos.network;

import java.util.HashSet;
import java.util.Set;

/** Which directions between nodes carry no bytes now. Thread-safe. */
public final class Cuts {
    private final Set<Direction> cut = new HashSet<>();

    private record Direction(int fromId, int toId) {}

    public synchronized void cut(int fromId, int toId) {
        cut.add(new Direction(fromId, toId));
    }

    public synchronized void mendAll() {
        cut.clear();
        notifyAll();
    }

    synchronized void awaitPassage(int fromId, int toId) throws InterruptedException {
        while (cut.contains(new Direction(fromId, toId))) {
            wait();
        }
    }
}
