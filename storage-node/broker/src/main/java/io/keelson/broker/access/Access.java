package io.keelson.broker.access;

import io.keelson.loop.Alarm;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.Originator;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Topic;
import io.keelson.security.Permissions;
import io.keelson.security.Principals;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one client may do, by the latest ACLs that its node has. The broker asks before each call, and what it is told
 * goes to the audit log. Owned by the connection's loop.
 */
public final class Access {
    private static final int MAX_REMEMBERED = 10_000;

    /** Few, since it takes no right to be denied. */
    private static final int MAX_DENIALS_REMEMBERED = 64;

    private final Gate gate;
    private final String principal;
    private final String host;
    private final boolean isBound;
    private final boolean isAudited;
    private final Throttle throttle;

    /** The operations that have been allowed since the ACLs last changed. It keeps the path of a write short. */
    private final Map<TopicId, Set<Operation>> allowed = new HashMap<>();

    /** What the audit log has been told of this connection, and need not hear again. */
    private final Set<String> reported = new HashSet<>();

    private final Set<String> reportedDenials = new HashSet<>();

    private final Set<Runnable> watchers = new LinkedHashSet<>();
    private String clientId = "";

    /** Whose it is. */
    enum Holder {
        CLIENT,
        /** A client of another node, which has charged and audited it. */
        FORWARDED,
        NODE
    }

    Access(Gate gate, Holder holder, String principal, String host) {
        this.gate = gate;
        this.principal = principal;
        this.host = host;
        this.isBound = holder == Holder.FORWARDED || (holder == Holder.CLIENT && gate.binds(principal));
        this.isAudited = holder == Holder.CLIENT && gate.isAudited();
        this.throttle = new Throttle(
                gate,
                Optional.of(principal).filter(any -> holder == Holder.CLIENT).map(Principals::nameOf));
    }

    public String principal() {
        return principal;
    }

    public String host() {
        return host;
    }

    /** Whether ACLs apply to it. */
    public boolean isBound() {
        return isBound;
    }

    public Throttle throttle() {
        return throttle;
    }

    /** What the client calls itself in its latest request. */
    public void setClientId(String id) {
        clientId = UserText.shorten(id, Limits.MAX_ID_CHARS);
        throttle.setClientId(clientId);
    }

    /** For what a listing shows. It leaves no trace. */
    public boolean may(Operation operation, Resource resource, String name) {
        return !isBound || gate.security().permissions().allow(principal, host, operation, resource, name);
    }

    public boolean mayOnSome(Operation operation, Resource resource) {
        return !isBound || gate.security().permissions().allowSome(principal, host, operation, resource);
    }

    /** For what the client has asked to do. */
    public Optional<Refusal> objectionTo(Operation operation, Resource resource, String name) {
        return allows(operation, resource, name) ? Optional.empty() : Optional.of(denial(operation, resource, name));
    }

    private boolean allows(Operation operation, Resource resource, String name) {
        boolean isAllowed = may(operation, resource, name);
        boolean isUseOfTopic =
                resource == Resource.TOPIC && (operation == Operation.READ || operation == Operation.WRITE);
        if (isAudited
                && (isAllowed
                        ? isUseOfTopic && isNews(operation.name(), name)
                        : isNewTo(reportedDenials, MAX_DENIALS_REMEMBERED, operation + " " + resource, name))) {
            gate.audit(
                    about(isAllowed ? "access" : "denial", resource, name)
                            .with("operation", Permissions.wordFor(operation)),
                    false);
        }
        return isAllowed;
    }

    public Optional<Refusal> objectionOnCluster(Operation operation) {
        return objectionTo(operation, Resource.CLUSTER, Permissions.ANY);
    }

    public Optional<Refusal> objectionTo(Operation operation, TopicId id) {
        if ((!isBound && !isAudited) || allowed.getOrDefault(id, Set.of()).contains(operation)) {
            return Optional.empty();
        }
        Optional<Topic> topic = gate.view().image().topic(id);
        if (topic.isEmpty()) {
            // A shard may hear of a topic first, so the call cannot be left to fail by itself.
            return isBound
                    ? Optional.of(
                            new Refusal(ErrorCode.NOT_LEADER, "This node knows no topic of that id. Look it up again."))
                    : Optional.empty();
        }
        String name = topic.get().name();
        if (!allows(operation, Resource.TOPIC, name)) {
            return Optional.of(denial(
                    operation, Resource.TOPIC, may(Operation.DESCRIBE, Resource.TOPIC, name) ? name : id.toString()));
        }
        if (allowed.size() >= MAX_REMEMBERED) {
            allowed.clear();
        }
        allowed.computeIfAbsent(id, any -> EnumSet.noneOf(Operation.class)).add(operation);
        return Optional.empty();
    }

    /** Whether a change that has ended so is for the audit log. A denial has a line already. */
    public boolean reports(Optional<Refusal> failure) {
        return isAudited && failure.filter(Refusal::isDenial).isEmpty();
    }

    /** Tells the audit log how an administrative change has ended. The detail must hold no secret. */
    public void reportChange(String action, Resource resource, String name, String detail, Optional<Refusal> failure) {
        if (reports(failure)) {
            gate.audit(
                    about("change", resource, name)
                            .with("action", action)
                            .with("detail", detail)
                            .with(
                                    "outcome",
                                    failure.map(refusal -> refusal.code().name())
                                            .orElse("OK")),
                    failure.map(refusal -> refusal.code() == ErrorCode.OUTCOME_UNKNOWN)
                            .orElse(true));
        }
    }

    /** Whether this is the first time on this connection, as far as it remembers. */
    public boolean isNews(String event, String name) {
        return isAudited && isNewTo(reported, MAX_REMEMBERED, event, name);
    }

    /** Runs the task when the ACLs next change, unless it is cancelled. */
    public Alarm whenAclsChange(Runnable task) {
        watchers.add(task);
        return () -> watchers.remove(task);
    }

    /** What a call that goes to another node says of it. */
    public Optional<Originator> asOriginator() {
        return isBound
                ? Optional.of(Originator.newBuilder()
                        .setPrincipal(principal)
                        .setHost(host)
                        .setMetadataOffset(gate.view().image().offset())
                        .build())
                : Optional.empty();
    }

    void onAclsChanged() {
        allowed.clear();
        List<Runnable> due = List.copyOf(watchers);
        watchers.clear();
        due.forEach(Runnable::run);
    }

    private static boolean isNewTo(Set<String> memory, int limit, String event, String name) {
        if (memory.size() >= limit) {
            memory.clear();
        }
        return memory.add(event + " " + UserText.shorten(name, Limits.MAX_ID_CHARS));
    }

    private AuditLine about(String event, Resource resource, String name) {
        return gate.line(event)
                .with("principal", principal)
                .with("host", host)
                .with("client_id", clientId)
                .with("resource", Permissions.wordFor(resource))
                .with("name", resource == Resource.CLUSTER ? "" : name);
    }

    private Refusal denial(Operation operation, Resource resource, String name) {
        ErrorCode code = switch (resource) {
            case TOPIC -> ErrorCode.TOPIC_DENIED;
            case GROUP -> ErrorCode.GROUP_DENIED;
            case TRANSACTIONAL_ID -> ErrorCode.TRANSACTIONAL_ID_DENIED;
            default -> ErrorCode.CLUSTER_DENIED;
        };
        gate.denials().inc();
        return Refusal.of(
                code,
                "%s lacks the right to %s on %s. An administrator can grant it with `keelson acl add`.",
                UserText.quote(principal),
                Permissions.wordFor(operation),
                resource == Resource.CLUSTER
                        ? "the cluster"
                        : Permissions.wordFor(resource) + " " + UserText.quote(name));
    }
}
