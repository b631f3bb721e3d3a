package io.keelson.model;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** What an asynchronous call ends with: a value, or the reason why there is none. */
public sealed interface Answer<T> {
    static <T> Answer<T> of(T value) {
        return new Given<>(value);
    }

    static <T> Answer<T> refused(Refusal refusal) {
        return new Refused<>(refusal);
    }

    /** What the step gives, or the refusal that it throws. */
    static <T> Answer<T> attempt(Supplier<T> step) {
        try {
            return of(step.get());
        } catch (RefusedException refused) {
            return refused(refused.refusal());
        }
    }

    /** Calls exactly one of the two. */
    void handle(Consumer<T> onValue, Consumer<Refusal> onRefusal);

    /** The call succeeded. */
    record Given<T>(T value) implements Answer<T> {
        @Override
        public void handle(Consumer<T> onValue, Consumer<Refusal> onRefusal) {
            onValue.accept(value);
        }
    }

    /** The call was not carried out, or its outcome is unknown. */
    record Refused<T>(Refusal refusal) implements Answer<T> {
        @Override
        public void handle(Consumer<T> onValue, Consumer<Refusal> onRefusal) {
            onRefusal.accept(refusal);
        }
    }
}
