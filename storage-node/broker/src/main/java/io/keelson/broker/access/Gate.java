package io.keelson.broker.access;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.Originator;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.SecurityImage;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.Line;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Lets the clients of one data loop in, and keeps their rights up to date. Owned by that loop. */
public final class Gate {
    private final Loop loop;
    private final Shared shared;
    private final Freshness freshness;
    private final int nodeId;
    private final boolean authorizes;
    private final Set<String> superUsers;
    private final Counter throttledMillis;
    private final Counter denials;
    private final Counter failedLogins;
    private final Map<Line, Visit> visits = new LinkedHashMap<>();
    private ClusterView view = ClusterView.NONE;

    /** What the gates of one node have in common. */
    public record Shared(
            Settings settings,
            AccessEnvironment environment,
            MetricRegistry metrics,
            Ledger ledger,
            Penalties penalties) {
        public Shared(Settings settings, AccessEnvironment environment, MetricRegistry metrics) {
            this(settings, environment, metrics, new Ledger(), new Penalties());
        }
    }

    /** {@code sync} brings the view up to date if it can, and calls back on the loop either way. */
    public Gate(Loop loop, Shared shared, Consumer<Runnable> sync) {
        this.loop = loop;
        this.shared = shared;
        this.freshness = new Freshness(loop, sync);
        this.nodeId = shared.settings.get(NodeSettings.NODE_ID);
        this.authorizes = AccessSettings.authenticatesClients(shared.settings);
        this.superUsers =
                Set.copyOf(shared.settings.find(AccessSettings.SUPER_USERS).orElse(List.of()));
        this.throttledMillis = shared.metrics.counter("broker.throttled.millis");
        this.denials = shared.metrics.counter("broker.denials");
        this.failedLogins = shared.metrics.counter("broker.logins.failed");
    }

    /** The one visit of this connection, which lasts until it ends. */
    public Visit visitOf(Line line, ListenerAddress.Name listener) {
        Visit known = visits.get(line);
        if (known != null) {
            return known;
        }
        Visit visit = new Visit(this, line, listener);
        visits.put(line, visit);
        line.whenEnded(() -> loop.execute(() -> {
            visits.remove(line);
            visit.end();
        }));
        return visit;
    }

    /** Whether this node enforces ACLs. */
    public boolean authorizes() {
        return authorizes;
    }

    /** For what the node does by itself. */
    public Access own() {
        return new Access(this, Access.Holder.NODE, "", "");
    }

    /**
     * For a call from another node. Present if it is a client's, and this node knows of ACLs that the other did not.
     */
    public Optional<Access> secondOpinionOn(LeaderCall call) {
        Originator client = call.getOriginator();
        return call.hasOriginator() && client.getMetadataOffset() < view.image().offset()
                ? Optional.of(new Access(this, Access.Holder.FORWARDED, client.getPrincipal(), client.getHost()))
                : Optional.empty();
    }

    @SuppressWarnings("ReferenceEquality")
    public void onView(ClusterView next) {
        SecurityImage before = security();
        view = next;
        if (before != security()) {
            List.copyOf(visits.values())
                    .forEach(visit -> visit.onSecurityChanged(
                            before.permissions() != security().permissions()));
        }
    }

    public ClusterView view() {
        return view;
    }

    /** A node that has not caught up since it started may have users and ACLs of any age, and so admits nobody. */
    boolean isReady() {
        return view.nodeEpoch().isPresent()
                && (shared.environment.firstAdmin().isEmpty() || security().hasHadUsers());
    }

    /** Runs the task, never inside this call, with a view that has what was acknowledged before if that can be had. */
    void afterRefresh(Runnable task) {
        if (view.controllerId().isEmpty()) {
            loop.execute(task);
        } else {
            freshness.await(task);
        }
    }

    boolean binds(String principal) {
        return authorizes && !superUsers.contains(principal);
    }

    SecurityImage security() {
        return view.image().security();
    }

    boolean isAudited() {
        return shared.environment.audit().isPresent();
    }

    AuditLine line(String event) {
        return new AuditLine(loop.wallClockMillis(), nodeId, event);
    }

    void audit(AuditLine line, boolean isVital) {
        shared.environment.audit().ifPresent(log -> log.append(line.toString(), isVital));
    }

    Loop loop() {
        return loop;
    }

    Shared shared() {
        return shared;
    }

    Ledger ledger() {
        return shared.ledger;
    }

    Counter throttledMillis() {
        return throttledMillis;
    }

    Counter failedLogins() {
        return failedLogins;
    }

    Counter denials() {
        return denials;
    }
}
