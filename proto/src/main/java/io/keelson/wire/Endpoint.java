package io.keelson.wire;

import io.keelson.loop.Loop;
import java.util.List;

/**
 * What a node serves on one route.
 *
 * @param loops the loops that may own an accepted link
 */
public record Endpoint<Q, R>(Route<Q, R> route, List<Loop> loops, Acceptor<Q, R> acceptor) {
    public Endpoint {
        loops = List.copyOf(loops);
    }

    /** Takes a new link, on the loop that will own it. */
    public interface Acceptor<Q, R> {
        Link.Listener<Q> accept(Loop loop, Link<R> link);
    }
}
