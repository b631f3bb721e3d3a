package io.keelson.simulation.world;

import com.google.protobuf.MessageLite;
import io.grpc.MethodDescriptor;
import io.keelson.loop.Loop;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.io.ByteArrayInputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/**
 * One end of a simulated link. A message is turned into bytes as it is sent, so two processes never share memory. It
 * counts against the sender's buffer until the other end's loop has taken it.
 */
final class Socket<T, R> implements Link<T> {
    private record Packet(long dueNanos, Runnable arrival) {}

    private final Network network;
    private final Timeline timeline;
    private final Host host;
    private final MethodDescriptor.Marshaller<T> marshaller;
    private final List<BiConsumer<Host, Object>> watchers;
    private final Deque<Packet> outgoing = new ArrayDeque<>();
    private final Deque<Runnable> incoming = new ArrayDeque<>();
    private Socket<R, T> other;
    private Program program;
    private Loop loop;
    private Listener<R> listener;
    private boolean dialled;
    private boolean connected;
    private boolean paused;
    private boolean closed;
    private boolean closedByOwner;
    private boolean flowing;
    private boolean reading;
    private long unreadBytes;

    Socket(
            Network network,
            Host host,
            MethodDescriptor.Marshaller<T> marshaller,
            List<BiConsumer<Host, Object>> watchers) {
        this.network = network;
        this.timeline = network.timeline();
        this.host = host;
        this.marshaller = marshaller;
        this.watchers = watchers;
    }

    @Override
    public void send(T message) {
        if (closed) {
            return;
        }
        watchers.forEach(watcher -> watcher.accept(host, message));
        byte[] bytes = ((MessageLite) message).toByteArray();
        timeline.record(Arrays.hashCode(bytes));
        unreadBytes += bytes.length;
        transmit(() -> other.receive(() -> {
            onTaken(bytes.length);
            other.listener.onMessage(marshaller.parse(new ByteArrayInputStream(bytes)));
        }));
    }

    @Override
    public boolean isReady() {
        return connected && !closed && unreadBytes < network.bufferBytes();
    }

    @Override
    public void pause() {
        paused = true;
    }

    @Override
    public void resume() {
        paused = false;
        read();
    }

    @Override
    public void close() {
        closedByOwner = true;
        end(
                new Closure(dialled ? Closure.Kind.BROKEN : Closure.Kind.FINISHED, "closed"),
                dialled && network.dropsOnClose());
    }

    @Override
    public void abort(String reason) {
        closedByOwner = true;
        boolean tells = !dialled && isReady();
        end(new Closure(tells ? Closure.Kind.ABORTED : Closure.Kind.BROKEN, reason), !tells);
    }

    void pairWith(Socket<R, T> far) {
        other = far;
        far.other = this;
    }

    void own(Program owner, Loop ownersLoop) {
        program = owner;
        loop = ownersLoop;
    }

    boolean belongsTo(Program owner) {
        return program == owner;
    }

    void setListener(Listener<R> events) {
        listener = events;
    }

    void connect(Runnable arrival) {
        dialled = true;
        transmit(arrival);
    }

    void accept(Supplier<Listener<R>> acceptor) {
        connected = true;
        transmit(() -> other.receive(other::becomeReady));
        listener = acceptor.get();
        read();
    }

    void refuse() {
        end(new Closure(Closure.Kind.REFUSED, "connection refused"), true);
    }

    void reset(boolean dropQueued) {
        end(new Closure(Closure.Kind.BROKEN, "connection reset"), dropQueued);
    }

    /** Both ends learn of the break, each in its own time. */
    void breakLink() {
        if (connected && !closed) {
            reset(true);
            loop.execute(() -> {
                if (!closedByOwner) {
                    listener.onClosed(new Closure(Closure.Kind.BROKEN, "connection reset"));
                }
            });
        }
    }

    void flow() {
        if (!flowing && !outgoing.isEmpty() && network.carries(host, other.host)) {
            flowing = true;
            timeline.after(Math.max(0, outgoing.getFirst().dueNanos - timeline.nowNanos()), this::arrive);
        }
    }

    private void arrive() {
        flowing = false;
        while (!outgoing.isEmpty()
                && outgoing.getFirst().dueNanos <= timeline.nowNanos()
                && network.carries(host, other.host)) {
            outgoing.removeFirst().arrival.run();
        }
        flow();
    }

    private void transmit(Runnable arrival) {
        outgoing.add(new Packet(timeline.nowNanos() + network.latencyNanos(host, other.host), arrival));
        flow();
    }

    private void receive(Runnable event) {
        if (!closed) {
            incoming.add(event);
            read();
        }
    }

    /** One event for each turn of the loop. As over gRPC, one that was already asked for still comes after a pause. */
    private void read() {
        if (reading || paused || listener == null || incoming.isEmpty()) {
            return;
        }
        reading = true;
        loop.execute(() -> {
            reading = false;
            if (!closed && !incoming.isEmpty()) {
                Runnable event = incoming.removeFirst();
                read();
                event.run();
            }
        });
    }

    private void onTaken(int sizeBytes) {
        boolean wasReady = isReady();
        unreadBytes -= sizeBytes;
        if (!wasReady && isReady()) {
            loop.execute(this::becomeReady);
        }
    }

    private void becomeReady() {
        connected = true;
        if (!closed) {
            listener.onReady();
        }
    }

    private void end(Closure closure, boolean dropQueued) {
        if (closed) {
            return;
        }
        closed = true;
        if (dropQueued) {
            outgoing.clear();
        }
        transmit(() -> {
            network.forget(this);
            other.onOtherEnded(closure);
        });
    }

    private void onOtherEnded(Closure closure) {
        if (closed || loop == null) {
            closed = true;
            network.forget(this);
            return;
        }
        Runnable tell = () -> {
            closed = true;
            network.forget(this);
            listener.onClosed(closure);
        };
        if (paused && closure.kind() == Closure.Kind.BROKEN) {
            // A reset does not wait behind messages that are not being read.
            incoming.clear();
            paused = false;
        }
        receive(tell);
    }
}
