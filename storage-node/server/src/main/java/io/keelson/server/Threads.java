package io.keelson.server;

import io.keelson.broker.NodeEnvironment;
import io.keelson.model.CannotRunException;
import io.keelson.quorum.session.DecommissionedException;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.tls.Tls;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's threads. Whatever escapes a task on any of them halts the process, which is safe: all that was acknowledged
 * is on disk. No disk thread is ever interrupted, since that would close the file that it was using for everyone.
 */
final class Threads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final int PROCESSORS_PER_DATA_LOOP = 4;
    private static final long DRAIN_SECONDS = 10;

    final EventLoops control;

    /** Reads the peer port, so that Raft's messages never wait behind a data loop's clients. */
    final EventLoops peerSockets = EventLoops.start("keelson-peer", 1, false, Threads::halt);

    final EventLoops data;
    final ExecutorService logDisk;
    final ExecutorService quorumDisk = pool("keelson-quorum-disk", 1);

    /** One, so that guessers can take no more than that of the processors. */
    final ExecutorService logins = pool("keelson-login", 1);

    Threads(Settings settings, Optional<Tls> peerTls) {
        Dialling peers = new Dialling(peerTls, Optional.empty(), "");
        control = EventLoops.start("keelson-control", 1, false, peers, Threads::halt);
        int byProcessors = Math.max(1, Runtime.getRuntime().availableProcessors() / PROCESSORS_PER_DATA_LOOP);
        data = EventLoops.start(
                "keelson-data",
                settings.find(NodeSettings.NUM_NETWORK_THREADS).orElse(byProcessors),
                false,
                peers,
                Threads::halt);
        logDisk = pool("keelson-log-disk", settings.get(NodeSettings.NUM_IO_THREADS));
    }

    static List<NodeEnvironment.Lane> lanesOf(EventLoops loops) {
        return loops.loops().stream()
                .map(loop -> new NodeEnvironment.Lane(loop, loops.dialer(loop)))
                .toList();
    }

    @Override
    public void close() {
        data.close();
        peerSockets.close();
        control.close();
        logins.shutdownNow();
        logDisk.shutdown();
        quorumDisk.shutdown();
        try {
            if (!logDisk.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS)
                    || !quorumDisk.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("The disk has not finished its last work after {} s", DRAIN_SECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static ExecutorService pool(String name, int count) {
        AtomicInteger numbers = new AtomicInteger();
        return Executors.newFixedThreadPool(count, work -> {
            Thread thread = new Thread(work, name + "-" + numbers.incrementAndGet());
            thread.setUncaughtExceptionHandler((dying, fault) -> halt(fault));
            return thread;
        });
    }

    static void halt(Throwable fault) {
        try {
            if (fault instanceof CannotRunException) {
                LOG.error("{}", fault.getMessage());
            } else {
                LOG.error(
                        "Halting on a fault in Keelson itself. The data is safe, and the node can be started again.",
                        fault);
            }
        } finally {
            Runtime.getRuntime().halt(fault instanceof DecommissionedException ? 0 : 1);
        }
    }
}
