package io.keelson.kafka.protocol;

import io.keelson.loop.Loop;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Answers the parts of a request one after another, so that a long one cannot flood the node. */
public final class InTurn {
    private InTurn() {}

    /** Each step answers once, perhaps from inside its call. The results are in the order of the parts. */
    public static <T, R> void map(
            Loop loop, Iterable<T> parts, BiConsumer<T, Consumer<R>> step, Consumer<List<R>> done) {
        next(loop, parts.iterator(), step, new ArrayList<>(), done);
    }

    private static <T, R> void next(
            Loop loop, Iterator<T> parts, BiConsumer<T, Consumer<R>> step, List<R> results, Consumer<List<R>> done) {
        if (!parts.hasNext()) {
            done.accept(results);
            return;
        }
        step.accept(parts.next(), result -> {
            results.add(result);
            loop.execute(() -> next(loop, parts, step, results, done));
        });
    }
}
