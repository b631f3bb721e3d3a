package io.keelson.broker.access;

import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.UserRecord;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.Measure;
import io.keelson.security.Principals;
import io.keelson.security.Quotas;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Mechanism;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.SecurityProtocol;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import io.keelson.wire.Line;
import io.keelson.wire.Mandate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One connection, and who has proved to be on it. That can be several, since a proxy may share it among its clients.
 * Owned by its loop.
 */
public final class Visit {
    static final Refusal NOT_READY = new Refusal(
            ErrorCode.UNAVAILABLE,
            "This node has yet to join its cluster and learn of its users. Try again, or ask another.");

    private static final int MAX_PRINCIPALS = 64;

    private final Gate gate;
    private final Line line;
    private final SecurityProtocol protocol;
    private final String clientAuth;
    private final boolean isCounted;
    private final boolean isOfPeer;
    private final Map<String, Access> admitted = new LinkedHashMap<>();

    /** The ids of those that came in by a password. */
    private final Map<String, Long> userIds = new LinkedHashMap<>();

    private final Map<Mandate, Access> mandated = new LinkedHashMap<>();
    private @Nullable Access standing;
    private boolean hasEnded;

    Visit(Gate gate, Line line, ListenerAddress.Name listener) {
        Settings settings = gate.shared().settings();
        this.gate = gate;
        this.line = line;
        this.protocol = TlsSettings.protocolOf(listener, settings);
        this.clientAuth = settings.get(TlsSettings.CLIENT_AUTH);
        this.isOfPeer = listener == ListenerAddress.Name.PEER;
        this.isCounted = !isOfPeer
                && gate.ledger()
                        .connect(
                                line.host(),
                                settings.find(AccessSettings.MAX_CONNECTIONS_PER_IP)
                                        .orElse(Integer.MAX_VALUE));
    }

    /** Those that it can log in with. */
    public List<Mechanism> mechanisms() {
        return gate.shared().settings().get(AccessSettings.MECHANISMS).stream()
                .filter(mechanism -> protocol.hasLogins() && (mechanism != Mechanism.PLAIN || protocol.hasTls()))
                .toList();
    }

    /** Why it will be served nothing at all, if so. */
    public Optional<Refusal> objection() {
        if (protocol.hasTls() && !line.isEncrypted()) {
            return Optional.of(
                    Conversation.failure("This listener speaks only TLS. Set security.protocol=%s.".formatted(protocol))
                            .refusal());
        }
        return isCounted || isOfPeer
                ? Optional.empty()
                : Optional.of(Refusal.of(
                        ErrorCode.UNAVAILABLE,
                        "%s has as many connections as it may. Close some, or raise max.connections.per.ip.",
                        line.host()));
    }

    /**
     * What a caller gets that has not logged in: by its certificate, or as nobody.
     *
     * @throws RefusedException if it must log in, or cannot be served now
     */
    public Access withoutLogin() {
        if (standing == null) {
            requireServable();
            Optional<String> subject = line.subject();
            // Where a certificate is required and there are logins too, it takes both.
            if (protocol.hasLogins() && (subject.isEmpty() || clientAuth.equals("required"))) {
                throw refuseLogin(
                        "",
                        "",
                        Conversation.failure(
                                        "This listener needs a login. Set security.protocol=%s, and give credentials."
                                                .formatted(protocol))
                                .refusal());
            }
            standing = admit(
                    subject.map(Principals::named).orElse(Principals.ANONYMOUS),
                    subject.isPresent() ? "certificate" : "");
        }
        return standing;
    }

    /**
     * Begins an exchange of SASL.
     *
     * @throws RefusedException if the mechanism is not on offer, or the connection cannot be served
     */
    public Login beginLogin(String mechanism) {
        requireServable();
        List<Mechanism> offered = mechanisms();
        Optional<Mechanism> chosen = Mechanism.named(mechanism).filter(offered::contains);
        if (chosen.isEmpty()) {
            throw refuseLogin(
                    "",
                    mechanism,
                    Conversation.failure(
                                    offered.isEmpty()
                                            ? "This listener takes no logins. Set security.protocol=%s."
                                                    .formatted(protocol)
                                            : "This listener does not offer %s. Use one of %s."
                                                    .formatted(UserText.quote(mechanism), offered))
                            .refusal());
        }
        return new Login(gate, this, chosen.get());
    }

    String host() {
        return line.host();
    }

    /** For the calls of a console, whose own node has let the principal in. */
    Access under(Mandate mandate) {
        requireServable();
        return mandate.equals(Mandate.OF_NODE)
                ? gate.own()
                : mandated.computeIfAbsent(
                        mandate, first -> new Access(gate, Access.Holder.CLIENT, mandate.principal(), mandate.host()));
    }

    /** Ends a login by password. The connection lasts no longer than that very user. */
    Access admit(UserRecord user, Mechanism mechanism) {
        Access access = admit(Principals.named(user.getName()), mechanism.toString());
        userIds.put(user.getName(), user.getId());
        return access;
    }

    /** @throws RefusedException if the node or the principal has no room for it */
    Access admit(String principal, String means) {
        requireServable();
        Access access = admitted.get(principal);
        if (access == null) {
            long limit = gate.security()
                    .quotas()
                    .of(Principals.nameOf(principal), "", Measure.MAX_CONNECTIONS)
                    .map(Quotas.Allowance::limit)
                    .orElse(Long.MAX_VALUE);
            if (admitted.size() >= MAX_PRINCIPALS || !gate.ledger().connect(principal, limit)) {
                throw refuseLogin(
                        principal,
                        means,
                        Refusal.of(
                                ErrorCode.UNAVAILABLE,
                                "%s has as many connections as it may, or this one has %d users. Close"
                                        + " some, or raise max_connections with `keelson quota set`.",
                                UserText.quote(principal),
                                MAX_PRINCIPALS));
            }
            access = new Access(gate, Access.Holder.CLIENT, principal, line.host());
            admitted.put(principal, access);
        }
        line.trust();
        if (!means.isEmpty()) {
            gate.audit(loginOf(principal, means).with("outcome", "OK"), false);
        }
        return access;
    }

    /** Tells the audit log, and returns what to throw. */
    RefusedException refuseLogin(String principal, String means, Refusal why) {
        gate.failedLogins().inc();
        gate.audit(loginOf(principal, means).with("outcome", why.code().name()).with("detail", why.message()), false);
        return new RefusedException(why);
    }

    void onSecurityChanged(boolean haveAclsChanged) {
        userIds.forEach((name, id) -> {
            if (!hasEnded
                    && gate.security()
                            .user(name)
                            .filter(user -> user.getId() == id)
                            .isEmpty()) {
                gate.audit(
                        gate.line("disconnection")
                                .with("principal", Principals.named(name))
                                .with("host", line.host()),
                        true);
                line.cut("Its user has been deleted.");
                end();
            }
        });
        if (haveAclsChanged) {
            List.copyOf(admitted.values()).forEach(Access::onAclsChanged);
            List.copyOf(mandated.values()).forEach(Access::onAclsChanged);
        }
    }

    void end() {
        if (!hasEnded) {
            hasEnded = true;
            admitted.keySet().forEach(gate.ledger()::disconnect);
            if (isCounted) {
                gate.ledger().disconnect(line.host());
            }
        }
    }

    private void requireServable() {
        if (objection().isPresent() || hasEnded || (gate.authorizes() && !gate.isReady())) {
            throw new RefusedException(objection().orElse(NOT_READY));
        }
    }

    private AuditLine loginOf(String principal, String means) {
        return gate.line("login")
                .with("principal", UserText.shorten(principal, Limits.MAX_PRINCIPAL_CHARS))
                .with("host", line.host())
                .with("mechanism", UserText.shorten(means, Limits.MAX_ID_CHARS));
    }
}
