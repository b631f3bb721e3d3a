package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.client.session.SessionOptions;
import io.keelson.loop.Loop;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.tls.Tls;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The loop and the callback thread of one client, and the bridge by which other threads call its core and wait. */
final class ClientThreads {
    private static final Logger LOG = LoggerFactory.getLogger(ClientThreads.class);

    /** How long a close waits for callbacks, even if it has run out of time. */
    private static final long LAST_CALLBACKS_MILLIS = 5000;

    private final String name;
    private final Optional<Tls> tls;
    private final EventLoops loops;
    private final Loop loop;
    private final CallbackThread callbacks;
    private final Set<Reply<?>> waiting = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Trouble> endedBy = new AtomicReference<>();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final ClusterSession session;
    private volatile Consumer<Trouble> onBroken = why -> {};

    /** A dialling that is lent takes the place of what the settings say, and stays open. */
    ClientThreads(String kind, Settings settings, @Nullable TroubleListener listener, Optional<Dialling> lent) {
        SessionOptions options = SessionOptions.from(settings);
        Dialling dialling = lent.orElseGet(() -> ClientSetup.dialling(settings));
        this.tls = dialling.tls().filter(own -> lent.isEmpty());
        this.name = "keelson-" + kind
                + settings.find(ClientSettings.CLIENT_ID).map(id -> "-" + id).orElse("");
        this.callbacks = new CallbackThread(name + "-callbacks");
        this.loops = EventLoops.start(name, 1, true, dialling, this::onFatal);
        this.loop = loops.loops().get(0);
        RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
        this.session = compute(() -> new ClusterSession(
                loop, loops.dialer(loop), random, options, new TroubleRelay(name, listener, callbacks)));
    }

    ClusterSession session() {
        return session;
    }

    CallbackThread callbacks() {
        return callbacks;
    }

    /** Sets what happens, on the loop, when a bug has ended the client. */
    void onBroken(Consumer<Trouble> reaction) {
        onBroken = reaction;
    }

    void execute(Runnable task) {
        loop.execute(task);
    }

    /** Gets a value from the loop, which takes no time worth interrupting. */
    <T> T compute(Supplier<T> supplier) {
        CompletableFuture<T> result = submit(reply -> reply.succeed(supplier.get()));
        try {
            return result.join();
        } catch (CompletionException failed) {
            throw rethrown(failed);
        }
    }

    /** Starts an operation on the loop, and waits for its reply. */
    <T> T await(Consumer<Reply<T>> operation) {
        return await(submit(operation));
    }

    <T> CompletableFuture<T> submit(Consumer<Reply<T>> operation) {
        return track(reply -> loop.execute(() -> operation.accept(reply)));
    }

    /** Starts an operation on this thread. The result fails if the client ends before the operation replies. */
    <T> CompletableFuture<T> track(Consumer<Reply<T>> operation) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Reply<T> reply = Reply.of(result::complete, result::completeExceptionally);
        waiting.add(reply);
        // Checked after joining the waiters, so that either this or end() fails it.
        try {
            ended().ifPresentOrElse(why -> reply.fail(exceptionFor(why)), () -> operation.accept(reply));
        } catch (RuntimeException refused) {
            waiting.remove(reply);
            throw refused;
        }
        return result.whenComplete((value, failure) -> waiting.remove(reply));
    }

    static <T> T await(CompletableFuture<T> result) {
        try {
            return result.get();
        } catch (InterruptedException interrupted) {
            throw interrupted();
        } catch (ExecutionException failed) {
            throw rethrown(failed);
        }
    }

    /**
     * Waits for a step of closing, and returns whether it was done. A thread that was interrupted to make it stop must
     * still take that step, so only a further interrupt ends the wait.
     */
    static boolean awaitWhileClosing(CompletableFuture<?> step, Deadline deadline) {
        boolean wasInterrupted = Thread.interrupted();
        try {
            step.get(deadline.leftNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (InterruptedException interrupted) {
            wasInterrupted = true;
            return false;
        } catch (ExecutionException | TimeoutException notDone) {
            return false;
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Restores the thread's interrupt flag, and gives the error to throw. */
    static KeelsonException interrupted() {
        Thread.currentThread().interrupt();
        return new KeelsonException(Reason.INTERRUPTED, "The thread was interrupted while it waited.");
    }

    Optional<Trouble> ended() {
        return Optional.ofNullable(endedBy.get());
    }

    void requireOpen() {
        Trouble why = endedBy.get();
        if (why != null) {
            throw exceptionFor(why);
        }
    }

    /** Fails the calls that are waiting, and all later ones. */
    void end(Trouble why) {
        endedBy.compareAndSet(null, why);
        waiting.forEach(reply -> reply.fail(exceptionFor(why)));
    }

    /** Ends the client, its links and its threads, and lets the last callbacks run. */
    void close(Trouble why) {
        end(why);
        if (stopped.compareAndSet(false, true)) {
            loop.execute(session::close);
            loops.close();
            tls.ifPresent(Tls::close);
            CompletableFuture<?> reported = callbacks.close();
            if (!callbacks.isCurrent()) {
                awaitWhileClosing(reported, Deadline.afterMillis(LAST_CALLBACKS_MILLIS));
            }
        }
    }

    private void onFatal(Throwable cause) {
        LOG.error("{} has stopped", name, cause);
        Trouble why = new Trouble(
                Reason.INTERNAL,
                "The client has stopped after " + cause + ". Make a new one, and report this with its log.");
        boolean isFirst = ended().isEmpty();
        end(why);
        if (isFirst) {
            onBroken.accept(why);
        }
    }

    private static KeelsonException exceptionFor(Trouble why) {
        return new KeelsonException(why.reason(), why.message());
    }

    /** The failure was made on the loop, whose stack says nothing to the caller. */
    private static KeelsonException rethrown(Exception wrapper) {
        KeelsonException failure = (KeelsonException) requireNonNull(wrapper.getCause());
        failure.setStackTrace(wrapper.getStackTrace());
        return failure;
    }
}
