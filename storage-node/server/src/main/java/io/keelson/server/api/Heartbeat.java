package io.keelson.server.api;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.wire.Link;

/**
 * Sends on a client's stream, and keeps it from falling silent, so that the client can tell a frozen node from an idle
 * one.
 */
final class Heartbeat<T> {
    private static final long PERIOD_MILLIS = 400;

    private final Link<T> link;
    private final Alarm alarm;
    private boolean sentLately;

    /** {@code onBeat} runs a few times a second, for the session's own housekeeping. */
    Heartbeat(Loop loop, Link<T> link, T empty, Runnable onBeat) {
        this.link = link;
        this.alarm = loop.repeat(PERIOD_MILLIS, () -> {
            if (!sentLately && link.isReady()) {
                link.send(empty);
            }
            sentLately = false;
            onBeat.run();
        });
    }

    void send(T message) {
        sentLately = true;
        link.send(message);
    }

    void stop() {
        alarm.cancel();
    }
}
