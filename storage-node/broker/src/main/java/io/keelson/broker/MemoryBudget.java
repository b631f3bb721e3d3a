package io.keelson.broker;

import com.codahale.metrics.Counter;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.LinkedHashSet;
import java.util.Set;

/** Bytes that all the connections of one loop share. Those who find no room are woken in turn. Owned by that loop. */
public final class MemoryBudget {
    private final Loop loop;
    private final long limitBytes;
    private final Counter nodeWideBytes;
    private final Set<Runnable> waiters = new LinkedHashSet<>();
    private long usedBytes;
    private Alarm nextWaking = Alarm.NONE;

    MemoryBudget(Loop loop, long limitBytes, Counter nodeWideBytes) {
        this.loop = loop;
        this.limitBytes = limitBytes;
        this.nodeWideBytes = nodeWideBytes;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public boolean hasRoom() {
        return usedBytes < limitBytes;
    }

    /** Whether someone is waiting for what others hold. */
    public boolean isContended() {
        return !waiters.isEmpty();
    }

    /** Whether even the messages that were already on their way when room ran out have had their allowance. */
    public boolean isOverrun() {
        return usedBytes >= 2 * limitBytes;
    }

    /** Always succeeds, so that a message larger than the whole budget still gets its turn. */
    public void charge(long bytes) {
        usedBytes += bytes;
        nodeWideBytes.inc(bytes);
    }

    public void release(long bytes) {
        usedBytes -= bytes;
        nodeWideBytes.dec(bytes);
        if (isContended()) {
            loop.execute(this::wakeOne);
        }
    }

    /** Call this when there is no room. The waiter runs once, after there is. */
    public void await(Runnable waiter) {
        waiters.add(waiter);
    }

    public void stopWaiting(Runnable waiter) {
        waiters.remove(waiter);
    }

    /** One at a time, because each may take a whole message before it looks at the budget again. */
    private void wakeOne() {
        nextWaking.cancel();
        if (hasRoom() && isContended()) {
            Runnable first = waiters.iterator().next();
            waiters.remove(first);
            first.run();
            nextWaking = loop.schedule(1, this::wakeOne);
        }
    }
}
