package io.keelson.client.threaded;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A future that the callback thread completes, and that therefore refuses to be waited for on that thread. */
final class SendFuture<T> extends CompletableFuture<T> {
    private final CallbackThread callbacks;

    SendFuture(CallbackThread callbacks) {
        this.callbacks = callbacks;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new SendFuture<>(callbacks);
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        forbidDeadlock();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        forbidDeadlock();
        return super.get(timeout, unit);
    }

    @Override
    public T join() {
        forbidDeadlock();
        return super.join();
    }

    private void forbidDeadlock() {
        if (!isDone()) {
            callbacks.forbid("wait for a send");
        }
    }
}
