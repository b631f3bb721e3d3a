package io.keelson.server.api.simple;

import io.keelson.loop.Loop;
import io.keelson.model.Refusal;
import java.util.function.Consumer;

/**
 * Tries one step of a call again while its refusals are of a kind that passes, for about as long as a failover takes.
 */
final class Retries {
    private static final long PATIENCE_MILLIS = 10_000;
    private static final long LONGEST_DELAY_MILLIS = 200;

    private final Exchange<?> exchange;
    private final Loop loop;
    private final Consumer<Refusal> giveUp;
    private long delayMillis;
    private long firstRefusedMillis;

    Retries(Exchange<?> exchange, Consumer<Refusal> giveUp) {
        this.exchange = exchange;
        this.loop = exchange.broker().loop();
        this.giveUp = giveUp;
    }

    void after(Refusal refusal, Runnable again) {
        firstRefusedMillis = delayMillis == 0 ? loop.nowMillis() : firstRefusedMillis;
        if (refusal.isRetriable() && loop.nowMillis() - firstRefusedMillis < PATIENCE_MILLIS) {
            delayMillis = Math.min(LONGEST_DELAY_MILLIS, 2 * delayMillis + 10);
            loop.schedule(delayMillis, () -> exchange.guarded(again));
        } else {
            giveUp.accept(refusal);
        }
    }

    /** The step has succeeded. */
    void reset() {
        delayMillis = 0;
    }
}
