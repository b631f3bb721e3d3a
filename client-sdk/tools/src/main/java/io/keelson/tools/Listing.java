package io.keelson.tools;

import java.util.Collection;
import java.util.stream.Collectors;

/** Names several things in a message, without letting thousands of them fill the screen. */
public final class Listing {
    private static final int MAX_NAMED = 8;

    private Listing() {}

    public static String ofNodes(Collection<Integer> ids) {
        return (ids.size() == 1 ? "node " : "nodes ") + of(ids);
    }

    public static String of(Collection<?> things) {
        String named = things.stream().limit(MAX_NAMED).map(String::valueOf).collect(Collectors.joining(", "));
        return things.size() > MAX_NAMED ? named + " and " + (things.size() - MAX_NAMED) + " more" : named;
    }
}
