package io.keelson.quorum.mesh;

import io.keelson.loop.AwakeClock;
import io.keelson.model.Address;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.ControlPing;
import io.keelson.wire.Link;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Another node: the link to it, the link from it, and when it last spoke. Runs on the control loop. */
final class Peer {
    private static final long SILENT_AFTER_MILLIS = 1000;

    /** A connection that packets have not crossed for this long can take far longer to recover than a new one. */
    private static final long REDIAL_AFTER_MILLIS = 2500;

    private final OutboundLink outbound;
    private final AwakeClock clock;
    private @Nullable Link<ControlMessage> inbound;
    private @Nullable ControlHello hello;
    private long lastHeardMillis;
    private Reachability reachability = Reachability.SILENT;

    Peer(OutboundLink outbound, AwakeClock clock) {
        this.outbound = outbound;
        this.clock = clock;
        this.lastHeardMillis = clock.nowMillis();
    }

    OutboundLink outbound() {
        return outbound;
    }

    Reachability reachability() {
        return reachability;
    }

    /** The last hello that was accepted from it. */
    Optional<ControlHello> hello() {
        return Optional.ofNullable(hello);
    }

    /** Counted from when this node learned of the peer, if it has never spoken. */
    long silentMillis() {
        return clock.nowMillis() - lastHeardMillis;
    }

    /** Its address, if it is speaking on an open link. */
    Optional<Address> liveAt() {
        return inbound != null && isSpeaking() ? Optional.of(outbound.address()) : Optional.empty();
    }

    void onHello(Link<ControlMessage> link, ControlHello next) {
        if (inbound != null && !inbound.equals(link)) {
            inbound.close();
        }
        boolean restarted = hello != null && !hello.getIncarnationId().equals(next.getIncarnationId());
        boolean leadsToFormerRun = restarted && outbound.ageMillis() >= silentMillis();
        Address address = Address.parse(next.getPeerAddress());
        inbound = link;
        hello = next;
        onHeard();
        outbound.forgetFailures();
        if (!outbound.isOpen() || leadsToFormerRun || !address.equals(outbound.address())) {
            outbound.moveTo(address);
        }
    }

    void onHeard() {
        lastHeardMillis = clock.nowMillis();
    }

    void onPing(ControlPing ping) {
        redialIfStuck(ping.getSilentMillis());
    }

    void onInboundClosed(Link<ControlMessage> link) {
        if (link.equals(inbound)) {
            inbound = null;
        }
    }

    void ping() {
        redialIfStuck(silentMillis());
        outbound.send(ControlMessage.newBuilder()
                .setPing(ControlPing.newBuilder().setSilentMillis(silentMillis()))
                .build());
    }

    void close() {
        outbound.close();
        if (inbound != null) {
            inbound.close();
            inbound = null;
        }
    }

    void abortInbound(String reason) {
        if (inbound != null) {
            inbound.abort(reason);
            inbound = null;
        }
    }

    /** Returns whether the reachability has changed. A peer that still speaks is not dead, whatever its port does. */
    boolean reassess() {
        Reachability before = reachability;
        if (outbound.isRefused() && liveAt().isEmpty()) {
            reachability = Reachability.REFUSED;
        } else {
            reachability = isSpeaking() ? Reachability.UP : Reachability.SILENT;
        }
        return reachability != before;
    }

    private boolean isSpeaking() {
        // What a process said just before it died does not vouch for whatever has opened its port since.
        boolean mayBeFormerRun = inbound == null && reachability != Reachability.UP;
        return !mayBeFormerRun && silentMillis() < SILENT_AFTER_MILLIS;
    }

    private void redialIfStuck(long silentMillis) {
        if (outbound.isOpen() && Math.min(silentMillis, outbound.ageMillis()) >= REDIAL_AFTER_MILLIS) {
            outbound.dial();
        }
    }
}
