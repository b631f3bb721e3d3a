package io.keelson.log.redo;

import java.util.Comparator;

/** A byte of a log's segments. Their names sort in the order of their offsets, and so do places. */
public record Place(String file, long position) implements Comparable<Place> {
    private static final Comparator<Place> ORDER =
            Comparator.comparing(Place::file).thenComparingLong(Place::position);

    @Override
    public int compareTo(Place other) {
        return ORDER.compare(this, other);
    }
}
