package io.keelson.chaos.cluster;

import io.keelson.chaos.history.Anomaly;
import io.keelson.chaos.network.PeerProxy;
import io.keelson.dev.DevNode;
import io.keelson.model.CannotRunException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One node through all its lives, with the proxy that stands before it. Owned by the thread that runs the faults. */
public final class NodeProcess {
    private static final long PATIENCE_MILLIS = 60_000;
    private static final long POLL_MILLIS = 2;

    private final DevNode place;
    private final Path launcher;
    private final PeerProxy proxy;
    private final Consumer<Anomaly> anomalies;
    private @Nullable Incarnation current;
    private boolean isListening;
    private boolean isPaused;

    NodeProcess(DevNode place, Path launcher, PeerProxy proxy, Consumer<Anomaly> anomalies) {
        this.place = place;
        this.launcher = launcher;
        this.proxy = proxy;
        this.anomalies = anomalies;
    }

    public int id() {
        return place.id();
    }

    public Path logFile() {
        return place.logFile();
    }

    public NodeDisk disk() {
        return new NodeDisk(place.dataFolder());
    }

    /** Stops the process with SIGSTOP, until the cluster is healed. */
    public void pause() {
        isPaused = true;
        signal("STOP");
    }

    /** Sends SIGKILL, and returns at once. */
    void kill() {
        if (current != null) {
            current.kill();
        }
    }

    /** Sends SIGTERM, and returns at once. */
    void terminate() {
        if (current != null) {
            current.terminate();
        }
    }

    /** Waits for a process that has been told to end, and kills one that will not. */
    void awaitEnd() throws InterruptedException {
        if (!Patience.await(PATIENCE_MILLIS, POLL_MILLIS, () -> current == null || !current.isAlive())) {
            report(Anomaly.Kind.STUCK, "did not stop within " + PATIENCE_MILLIS / 1000 + " s");
            kill();
        }
        collect();
    }

    /** Takes note of a process that has ended by itself. */
    void inspect() {
        if (current != null && !current.isAlive()) {
            collect();
        }
    }

    /** Resumes the node if it is paused, and starts it if it is down. */
    void revive() throws IOException {
        inspect();
        if (current == null) {
            current = new Incarnation(place, launcher, proxy::refuse);
        } else if (isPaused) {
            signal("CONT");
        }
        isPaused = false;
    }

    /** Opens the proxy if the node has just opened its ports. Returns whether the node is still on its way there. */
    boolean isStarting() {
        inspect();
        if (current != null && !isListening && place.recordedPid().equals(OptionalLong.of(current.pid()))) {
            try {
                proxy.open();
            } catch (IOException cause) {
                throw new CannotRunException(
                        "Cannot listen on %s for node %s (%s). Stop what has taken the port, and run again."
                                .formatted(place.peerAddress(), id(), cause.getMessage()),
                        cause);
            }
            isListening = true;
        }
        return current != null && !isListening;
    }

    /** Waits for the end of a process that is dead or has been killed. */
    void collect() {
        if (current != null) {
            current.awaitEnd();
            current.ownExitStatus()
                    .ifPresent(status -> report(Anomaly.Kind.NODE_EXITED, "ended with status " + status));
            proxy.refuse();
            current = null;
            isListening = false;
        }
    }

    private void signal(String name) {
        if (current != null) {
            current.signal(name);
        }
    }

    private void report(Anomaly.Kind kind, String what) {
        anomalies.accept(new Anomaly(kind, "node %s %s; its log is %s".formatted(id(), what, place.logFile())));
    }
}
