package io.keelson.wire.grpc;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.netty.channel.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A Netty event loop as a {@link Loop}. Netty would log what a task throws and go on; here it is fatal. */
final class NettyLoop implements Loop {
    private static final long ORIGIN_NANOS = System.nanoTime();
    private static final long LAST_TASKS_MILLIS = 1000;

    private final EventLoop thread;
    private final Consumer<Throwable> onFatal;
    private boolean isClosing;

    NettyLoop(EventLoop thread, Consumer<Throwable> onFatal) {
        this.thread = thread;
        this.onFatal = onFatal;
    }

    static boolean isCurrent(Loop loop) {
        return loop instanceof NettyLoop netty && netty.thread.inEventLoop();
    }

    EventLoop thread() {
        return thread;
    }

    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(() -> run(task));
        } catch (RejectedExecutionException closed) {
            // The loop has ended, and with it all the state that the task could have touched.
        }
    }

    @Override
    public Alarm schedule(long delayMillis, Runnable task) {
        var scheduled = thread.schedule(() -> run(task), delayMillis, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public long nowNanos() {
        return System.nanoTime() - ORIGIN_NANOS;
    }

    @Override
    public long wallClockMillis() {
        return System.currentTimeMillis();
    }

    /**
     * Runs no task that comes after this call, and ends the thread once {@code isQuiet} holds or the time is up. Until
     * then, gRPC may still need the thread to close a connection.
     */
    void close(BooleanSupplier isQuiet, long timeoutMillis) {
        execute(() -> {
            isClosing = true;
            endWhen(isQuiet, nowMillis() + timeoutMillis);
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void endWhen(BooleanSupplier isQuiet, long deadlineMillis) {
        if (isQuiet.getAsBoolean() || nowMillis() >= deadlineMillis) {
            thread.shutdownGracefully(0, LAST_TASKS_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            thread.schedule(() -> endWhen(isQuiet, deadlineMillis), 1, TimeUnit.MILLISECONDS);
        }
    }

    /** Runs the task now. Call this on the loop. */
    void run(Runnable task) {
        if (isClosing) {
            return;
        }
        try {
            task.run();
        } catch (Throwable fault) {
            onFatal.accept(fault);
        }
    }
}
