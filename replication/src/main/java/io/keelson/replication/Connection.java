package io.keelson.replication;

import static java.util.Objects.requireNonNull;

import io.keelson.loop.Alarm;
import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.ReplicationHello;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import org.jspecify.annotations.Nullable;

/** Keeps a replication link to one peer open, and knows whether that peer is there. Owned by the leader's loop. */
final class Connection implements Link.Listener<FollowerFrame> {
    static final long HEARTBEAT_MILLIS = 200;

    private static final long FIRST_REDIAL_MILLIS = 10;
    private static final long LONGEST_REDIAL_MILLIS = 250;

    /** What happens on the link. */
    interface Events {
        /** The peer has answered on a new link, and knows nothing of what was sent on earlier ones. */
        void onConnected();

        void onDisconnected();

        void onWritable();

        void onMessage(FollowerMessage message);
    }

    private final Loop loop;
    private final Dialer dialer;
    private final AwakeClock clock;
    private final Address address;
    private final ReplicationHello hello;
    private final long silenceMillis;

    private @Nullable Events events;
    private @Nullable Link<LeaderFrame> link;
    private Alarm redial = Alarm.NONE;
    private long redialMillis;
    private boolean connected;
    private boolean refused;
    private long dialledAwakeMillis;
    private long heardAwakeMillis;
    private long sentMillis;
    private long echoedMillis;

    Connection(
            Loop loop, Dialer dialer, AwakeClock clock, Address address, ReplicationHello hello, long silenceMillis) {
        this.loop = loop;
        this.dialer = dialer;
        this.clock = clock;
        this.address = address;
        this.hello = hello;
        this.silenceMillis = silenceMillis;
        // The controller has just called this peer alive, so it starts with the benefit of the doubt.
        this.heardAwakeMillis = clock.nowMillis();
    }

    void open(Events listener) {
        events = listener;
        dial();
    }

    boolean isConnected() {
        return connected;
    }

    boolean isWritable() {
        return connected && link != null && link.isReady();
    }

    /** Whether the peer's port refused the latest connection: its process is dead. */
    boolean isRefused() {
        return refused;
    }

    boolean isReachable() {
        return !refused && silentMillis() < silenceMillis;
    }

    long silentMillis() {
        return clock.nowMillis() - heardAwakeMillis;
    }

    /** Whether the peer has echoed a recent frame. Old frames that were waiting in a buffer cannot fake that. */
    boolean isFresh() {
        return connected && loop.nowMillis() - echoedMillis < silenceMillis;
    }

    boolean isHeartbeatDue() {
        return loop.nowMillis() - sentMillis >= HEARTBEAT_MILLIS;
    }

    void send(LeaderFrame.Builder frame) {
        sentMillis = loop.nowMillis();
        requireNonNull(link).send(frame.setSentAtMillis(sentMillis).build());
    }

    /** Replaces a silent link, since TCP can take minutes to notice that its path is gone, or is back. */
    void dropIfSilent() {
        if (link != null && clock.nowMillis() - Math.max(heardAwakeMillis, dialledAwakeMillis) >= silenceMillis) {
            link.close();
            onClosed(new Closure(Closure.Kind.BROKEN, "silent"));
        }
    }

    void close() {
        redial.cancel();
        connected = false;
        if (link != null) {
            link.close();
            link = null;
        }
    }

    @Override
    public void onMessage(FollowerFrame frame) {
        heardAwakeMillis = clock.nowMillis();
        echoedMillis = frame.getEchoMillis();
        Events listener = requireNonNull(events);
        if (!connected) {
            connected = true;
            refused = false;
            redialMillis = 0;
            listener.onConnected();
        }
        frame.getMessagesList().forEach(listener::onMessage);
    }

    @Override
    public void onReady() {
        requireNonNull(events).onWritable();
    }

    @Override
    public void onClosed(Closure closure) {
        link = null;
        refused = closure.kind() == Closure.Kind.REFUSED;
        redial = loop.schedule(redialMillis, this::dial);
        redialMillis = Math.min(Math.max(redialMillis * 2, FIRST_REDIAL_MILLIS), LONGEST_REDIAL_MILLIS);
        if (connected) {
            connected = false;
            requireNonNull(events).onDisconnected();
        }
    }

    private void dial() {
        dialledAwakeMillis = clock.nowMillis();
        link = dialer.dial(address, Route.REPLICATE, this);
        send(LeaderFrame.newBuilder().setHello(hello));
    }
}
