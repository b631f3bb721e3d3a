package io.keelson.settings;

import io.keelson.security.Principals;
import io.keelson.security.sasl.Mechanism;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A node's settings of who gets in, and of the audit log. */
public final class AccessSettings {
    static final Catalog CATALOG = new Catalog("access");

    /** The name of the user that {@link #FIRST_ADMIN_PASSWORD_FILE} creates. */
    public static final String FIRST_ADMIN = "admin";

    public static final Setting<Boolean> ALLOW_UNAUTHENTICATED = CATALOG.declare(
            "allow.unauthenticated.listeners",
            SettingType.booleans(),
            "false",
            "Lets a listener that admits anyone bind beyond loopback.");
    public static final Setting<List<Mechanism>> MECHANISMS = CATALOG.declare(
            "sasl.enabled.mechanisms",
            SettingType.listOf(
                    "some of SCRAM-SHA-256, SCRAM-SHA-512, PLAIN and GSSAPI, with commas between",
                    name -> Mechanism.named(name.toUpperCase(Locale.ROOT)).orElseThrow(IllegalArgumentException::new)),
            "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN",
            "How clients may log in. PLAIN is offered only over TLS.");
    public static final Setting<String> FIRST_ADMIN_PASSWORD_FILE = CATALOG.declare(
            "first.admin.password.file",
            SettingType.text("a path"),
            null,
            "A cluster that has never had a user gets the user admin, with this file's one"
                    + " line for its password, and every right.");
    public static final Setting<List<String>> SUPER_USERS = CATALOG.declare(
            "super.users",
            SettingType.parsedBy(
                            "principals such as User:ann, with semicolons between",
                            text -> Stream.of(text.split(";"))
                                    .map(String::strip)
                                    .toList())
                    .where(all -> all.stream()
                            .allMatch(each -> Principals.isValid(each) && !each.equals(Principals.EVERYONE))),
            null,
            "No ACL binds these on this node.");
    public static final Setting<Integer> MAX_CONNECTIONS_PER_IP = CATALOG.declare(
            "max.connections.per.ip",
            SettingType.ints(1, Integer.MAX_VALUE),
            null,
            "The most connections from one address, to all client listeners together. By default there is no limit.");
    public static final Setting<String> AUDIT_LOG_FILE = CATALOG.declare(
            "audit.log.file",
            SettingType.text("a path"),
            null,
            "By default audit-ID.log beside the properties file, if clients authenticate, and else none.");
    public static final Setting<Long> AUDIT_LOG_BYTES = CATALOG.declare(
            "audit.log.bytes",
            SettingType.longs(1024, Long.MAX_VALUE),
            "67108864",
            "At this size the audit log is renamed to FILE.1. The nine latest of those are kept.");

    private AccessSettings() {}

    /** Whether the listener turns away whoever does not prove who it is. */
    public static boolean admitsOnlyTheKnown(ListenerAddress.Name listener, Settings node) {
        SecurityProtocol protocol = TlsSettings.protocolOf(listener, node);
        return protocol.hasLogins()
                || (protocol.hasTls()
                        && (listener == ListenerAddress.Name.PEER
                                || node.get(TlsSettings.CLIENT_AUTH).equals("required")));
    }

    /** Whether any listener asks clients who they are. The ACLs then bind the clients of all. */
    public static boolean authenticatesClients(Settings node) {
        return Stream.of(ListenerAddress.Name.CLIENT, ListenerAddress.Name.KAFKA, ListenerAddress.Name.HTTP)
                .map(listener -> TlsSettings.protocolOf(listener, node))
                .anyMatch(protocol -> protocol.hasLogins()
                        || (protocol.hasTls()
                                && !node.get(TlsSettings.CLIENT_AUTH).equals("none")));
    }
}
