package io.keelson.quorum.mesh;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's link to one peer, dialled again whenever it ends. Runs on the control loop. */
final class OutboundLink implements Link.Listener<ControlMessage> {
    /** Messages are dropped once this much has been queued on a link that is not ready. */
    static final int MAX_QUEUED_BYTES = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(OutboundLink.class);
    private static final long FIRST_BACKOFF_MILLIS = 10;
    private static final long MAX_BACKOFF_MILLIS = 250;

    /** A link that lasts this long has worked, so the next failure starts afresh. */
    private static final long PROVEN_MILLIS = 1000;

    /** Longer than a dead process counts as live, so that a node which has only moved is let in first. */
    private static final long LASTING_REJECTION_MILLIS = 1500;

    /** What the link needs of its mesh. */
    interface Owner {
        ControlMessage helloTo(int nodeId);

        void onConnected(int nodeId);

        void onClosed(int nodeId);
    }

    private record Rejection(String reason, long sinceMillis) {}

    private final int nodeId;
    private final Loop loop;
    private final Dialer dialer;
    private final Owner owner;
    private Address address;
    private @Nullable Link<ControlMessage> link;
    private @Nullable Rejection rejection;
    private Alarm backoff = Alarm.NONE;
    private long backoffMillis;
    private long dialledMillis;
    private long queuedBytes;
    private boolean connected;
    private boolean refused;
    private String distrust = "";

    OutboundLink(int nodeId, Address address, Loop loop, Dialer dialer, Owner owner) {
        this.nodeId = nodeId;
        this.address = address;
        this.loop = loop;
        this.dialer = dialer;
        this.owner = owner;
    }

    Address address() {
        return address;
    }

    boolean isOpen() {
        return link != null;
    }

    /** Whether the last attempt to connect was refused. */
    boolean isRefused() {
        return refused;
    }

    long ageMillis() {
        return loop.nowMillis() - dialledMillis;
    }

    /** Why the peer keeps turning this node away, if it does. */
    Optional<String> lastingRejection() {
        if (link != null && ageMillis() >= PROVEN_MILLIS) {
            rejection = null;
        }
        return Optional.ofNullable(rejection)
                .filter(held -> loop.nowMillis() - held.sinceMillis() >= LASTING_REJECTION_MILLIS)
                .map(Rejection::reason);
    }

    /** False if the message was dropped here. */
    boolean send(ControlMessage message) {
        if (link == null) {
            return false;
        }
        if (link.isReady()) {
            queuedBytes = 0;
        } else if (queuedBytes >= MAX_QUEUED_BYTES) {
            return false;
        }
        queuedBytes += message.getSerializedSize();
        link.send(message);
        return true;
    }

    /** The peer has shown that it is running, so what earlier attempts found no longer holds. */
    void forgetFailures() {
        refused = false;
        backoffMillis = 0;
    }

    void moveTo(Address newAddress) {
        address = newAddress;
        forgetFailures();
        dial();
    }

    void dial() {
        close();
        dialledMillis = loop.nowMillis();
        queuedBytes = 0;
        link = dialer.dial(address, Route.CONTROL, this);
        link.send(owner.helloTo(nodeId));
    }

    void close() {
        backoff.cancel();
        connected = false;
        if (link != null) {
            link.close();
            link = null;
        }
    }

    @Override
    public void onMessage(ControlMessage message) {
        // A peer speaks on its own link.
    }

    @Override
    public void onReady() {
        if (!connected) {
            connected = true;
            owner.onConnected(nodeId);
        }
    }

    @Override
    public void onClosed(Closure closure) {
        link = null;
        connected = false;
        String abortReason = closure.kind() == Closure.Kind.ABORTED ? closure.description() : "";
        refused = closure.kind() == Closure.Kind.REFUSED || abortReason.equals(HelloRules.STOPPED);
        noteRejection(abortReason);
        noteDistrust(closure);
        if (ageMillis() >= PROVEN_MILLIS) {
            backoffMillis = 0;
            distrust = "";
        }
        backoff = loop.schedule(backoffMillis, this::dial);
        backoffMillis = Math.min(MAX_BACKOFF_MILLIS, Math.max(FIRST_BACKOFF_MILLIS, 2 * backoffMillis));
        owner.onClosed(nodeId);
    }

    private void noteDistrust(Closure closure) {
        if (closure.kind() == Closure.Kind.UNTRUSTED && !closure.description().equals(distrust)) {
            distrust = closure.description();
            LOG.warn("Cannot connect to node {} at {}: {}.", nodeId, address, distrust);
        }
    }

    private void noteRejection(String abortReason) {
        if (!abortReason.startsWith(HelloRules.TURNED_AWAY)) {
            rejection = null;
        } else if (rejection == null) {
            rejection = new Rejection(
                    UserText.escape(abortReason.substring(HelloRules.TURNED_AWAY.length())), loop.nowMillis());
            LOG.warn("Node {} at {} turns this node away: {}", nodeId, address, rejection.reason());
        }
    }
}
