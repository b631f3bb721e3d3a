package io.keelson.quorum.raft;

import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import java.util.random.RandomGenerator;

/** Raft's clock, which skips this node's own pauses, and every interval, each a share of the election timeout. */
final class Timing {
    private static final long LONGEST_HEARTBEAT_MILLIS = AwakeClock.LONGEST_STEP_MILLIS - 50;

    private final AwakeClock clock;
    private final RandomGenerator random;
    private final Steps steps;
    private final long timeoutMillis;

    Timing(long timeoutMillis, Loop loop, RandomGenerator random, Steps steps) {
        this.timeoutMillis = timeoutMillis;
        this.clock = new AwakeClock(loop);
        this.random = random;
        this.steps = steps;
    }

    long nowMillis() {
        return clock.nowMillis();
    }

    Countdown countdown(Runnable onExpiry) {
        return new Countdown(clock, steps, onExpiry);
    }

    long heartbeatMillis() {
        return Math.max(1, Math.min(timeoutMillis / 10, LONGEST_HEARTBEAT_MILLIS));
    }

    /** Whether a member last heard from at that time counts as gone. */
    boolean isSilentSince(long lastHeardMillis) {
        return nowMillis() - lastHeardMillis >= timeoutMillis;
    }

    /** Whether a disk that has finished no write since that time counts as stalled, and not merely as slow. */
    boolean isStalledSince(long lastWrittenMillis) {
        return nowMillis() - lastWrittenMillis >= 5 * timeoutMillis;
    }

    /** How long after hearing its leader a follower refuses pre-votes. No follower's patience is shorter. */
    long loyaltyMillis() {
        return timeoutMillis / 2;
    }

    /** How long a follower waits for its leader. The rest of the timeout is left for the election. */
    long patienceMillis() {
        return between(timeoutMillis * 6 / 10, timeoutMillis * 9 / 10);
    }

    /** How long the votes of an election may take. */
    long electionMillis() {
        return between(timeoutMillis / 4, timeoutMillis / 2);
    }

    /** How long a node with no leader leaves the field to others. */
    long courtesyMillis() {
        return between(heartbeatMillis() / 2, heartbeatMillis());
    }

    /** The wait before a candidate polls again. It starts short, and ends longer than a rival's courtesy. */
    long retryMillis(int failedPolls) {
        long least = Math.min(heartbeatMillis(), Math.max(1, heartbeatMillis() / 20) << Math.min(failedPolls, 5));
        return between(least, 2 * least);
    }

    /** The head start that each survivor of a dead leader has over the next. */
    long staggerMillis() {
        return heartbeatMillis() / 8;
    }

    /** How long a stopping leader looks for a successor. */
    long handoverMillis() {
        return timeoutMillis / 2;
    }

    private long between(long least, long most) {
        return Math.max(1, random.nextLong(least, most + 1));
    }
}
