package io.keelson.settings;

import io.keelson.security.sasl.Mechanism;
import java.util.List;

/** What a client logs in with, and the Kerberos settings that nodes have too. */
public final class SaslSettings {
    static final Catalog OF_CLIENTS = new Catalog("SASL");
    static final Catalog KERBEROS = new Catalog("SASL");

    public static final Setting<Mechanism> MECHANISM = OF_CLIENTS.declare(
            "sasl.mechanism",
            SettingType.oneOf(List.of(Mechanism.values())),
            "SCRAM-SHA-256",
            "How to log in, under SASL_SSL or SASL_PLAINTEXT. GSSAPI is Kerberos.");
    public static final Setting<String> USERNAME =
            OF_CLIENTS.declare("sasl.username", SettingType.text("a user's name"), null, "For SCRAM and PLAIN.");
    public static final Setting<String> PASSWORD =
            OF_CLIENTS.declare("sasl.password", SettingType.secrets(), null, "For SCRAM and PLAIN.");
    public static final Setting<String> JAAS_CONFIG = OF_CLIENTS.declare(
            "sasl.jaas.config",
            SettingType.secrets(),
            null,
            "For the sake of Kafka's files. Its options username, password, keyTab and principal are the"
                    + " defaults of the settings here, and the rest is ignored.");
    public static final Setting<String> PRINCIPAL = OF_CLIENTS.declare(
            "sasl.kerberos.principal",
            SettingType.text("a Kerberos principal"),
            null,
            "Whose key to take from the keytab.");

    public static final Setting<String> KEYTAB = KERBEROS.declare(
            "sasl.kerberos.keytab",
            SettingType.text("a path"),
            null,
            "The own Kerberos keys. A node needs them for GSSAPI, and by default a client takes the ticket of kinit.");
    public static final Setting<String> SERVICE_NAME = KERBEROS.declare(
            "sasl.kerberos.service.name",
            SettingType.text("a name"),
            "keelson",
            "A node's principal is this, a slash, and the host that clients dial.");

    private SaslSettings() {}
}
