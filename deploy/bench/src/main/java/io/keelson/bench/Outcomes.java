package io.keelson.bench;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the first failure of a producer's sends, for the thread that makes them. */
final class Outcomes implements Consumer<@Nullable Exception> {
    private volatile @Nullable Exception failure;

    @Override
    public void accept(@Nullable Exception outcome) {
        if (outcome != null && failure == null) {
            failure = outcome;
        }
    }

    /** @throws BenchException if a send has failed, or the thread has been interrupted */
    void requireSuccess() {
        BenchException.requireNotInterrupted();
        Exception first = failure;
        if (first != null) {
            throw new BenchException("A write failed, so there are no figures. " + first.getMessage(), first);
        }
    }
}
