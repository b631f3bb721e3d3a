package io.keelson.kafka.socket;

import io.keelson.loop.Loop;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory that the inboxes of one loop share. When it is used up, only the fullest may go on with a large frame, so
 * there is always one that can finish. Owned by that loop.
 */
final class Arrivals {

    private final long limitBytes;
    private final Map<Connection, Integer> held = new LinkedHashMap<>();
    private final Set<Connection> paused = new LinkedHashSet<>();
    private final Movement ofFavourite;
    private long heldBytes;
    private @Nullable Connection favourite;

    Arrivals(Loop loop, long limitBytes) {
        this.ofFavourite = new Movement(loop);
        this.limitBytes = limitBytes;
    }

    /** Says how much the connection's inbox holds now. */
    void update(Connection connection, int bytes) {
        int before = Objects.requireNonNullElse(bytes == 0 ? held.remove(connection) : held.put(connection, bytes), 0);
        heldBytes += bytes - before;
        if (bytes < before && (heldBytes < limitBytes || connection.equals(favourite))) {
            favourite = null;
            paused.forEach(Connection::wake);
            paused.clear();
        }
    }

    /** If not, the connection is woken when it is worth asking again. */
    boolean mayGrow(Connection connection) {
        if (heldBytes < limitBytes) {
            return true;
        }
        if (favourite == null) {
            favourite = Collections.max(held.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            ofFavourite.restart();
        }
        boolean isFavoured = connection.equals(favourite);
        if (!isFavoured) {
            paused.add(connection);
        }
        return isFavoured;
    }

    void onReceived(Connection connection, int bytes) {
        if (connection.equals(favourite)) {
            ofFavourite.add(bytes);
        }
    }

    /** Whether others are waiting for the connection to finish its frame, and it has stopped sending. */
    boolean isHoarding(Connection connection) {
        return connection.equals(favourite) && !paused.isEmpty() && ofFavourite.hasStalled();
    }
}
