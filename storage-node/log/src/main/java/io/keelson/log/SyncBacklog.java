package io.keelson.log;

import io.keelson.loop.Loop;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * The bytes that the logs of one loop have accepted and not yet synced. Whoever appends keeps it bounded, by reading no
 * more from the network while it is high. Owned by that loop.
 */
public final class SyncBacklog {
    private record Waiter(long limitBytes, Runnable task) {}

    private final Loop loop;
    private final List<Waiter> waiters = new ArrayList<>();
    private long bytes;

    SyncBacklog(Loop loop) {
        this.loop = loop;
    }

    public long bytes() {
        return bytes;
    }

    /** Runs the task once, after the backlog has been below the limit, and never from inside this call. */
    public void whenBelow(long limitBytes, Runnable task) {
        waiters.add(new Waiter(limitBytes, task));
        wakeWaiters();
    }

    void add(long addedBytes) {
        bytes += addedBytes;
    }

    void remove(long removedBytes) {
        bytes -= removedBytes;
        wakeWaiters();
    }

    private void wakeWaiters() {
        for (Iterator<Waiter> each = waiters.iterator(); each.hasNext(); ) {
            Waiter waiter = each.next();
            if (bytes < waiter.limitBytes()) {
                each.remove();
                loop.execute(waiter.task());
            }
        }
    }
}
