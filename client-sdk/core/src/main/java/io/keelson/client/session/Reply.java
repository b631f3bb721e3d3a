package io.keelson.client.session;

import io.keelson.client.KeelsonException;
import java.util.function.Consumer;

/** Where a core's operation ends. Exactly one method is called, on the loop, and it must not throw. */
public interface Reply<T> {
    void succeed(T value);

    void fail(KeelsonException failure);

    static <T> Reply<T> of(Consumer<T> onValue, Consumer<KeelsonException> onFailure) {
        return new Reply<>() {
            @Override
            public void succeed(T value) {
                onValue.accept(value);
            }

            @Override
            public void fail(KeelsonException failure) {
                onFailure.accept(failure);
            }
        };
    }
}
