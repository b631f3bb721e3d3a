package io.keelson.kafka.protocol;

import io.keelson.loop.Loop;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Answers the parts of a request one after another, so that a long one cannot flood the node. */
public final class InTurn {
    private static final int WAVE = 64;

    private InTurn() {}

    /** Each step answers once, perhaps from inside its call. The results are in the order of the parts. */
    public static <T, R> void map(
            Loop loop, Iterable<T> parts, BiConsumer<T, Consumer<R>> step, Consumer<List<R>> done) {
        next(loop, parts.iterator(), step, new ArrayList<>(), done);
    }

    /** The same, a few at a time, for steps that each wait for a sync and can share one. */
    public static <T, R> void mapInWaves(
            Loop loop, List<T> parts, BiConsumer<T, Consumer<R>> step, Consumer<List<R>> done) {
        List<List<T>> waves = IntStream.iterate(0, from -> from < parts.size(), from -> from + WAVE)
                .mapToObj(from -> parts.subList(from, Math.min(from + WAVE, parts.size())))
                .toList();
        InTurn.<List<T>, List<R>>map(
                loop,
                waves,
                (wave, next) -> {
                    SortedMap<Integer, R> results = new TreeMap<>();
                    IntStream.range(0, wave.size())
                            .forEach(index -> step.accept(wave.get(index), result -> {
                                results.put(index, result);
                                if (results.size() == wave.size()) {
                                    next.accept(List.copyOf(results.values()));
                                }
                            }));
                },
                all -> done.accept(all.stream().flatMap(List::stream).toList()));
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
