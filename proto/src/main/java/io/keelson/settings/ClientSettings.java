package io.keelson.settings;

import static io.keelson.settings.SettingType.ints;
import static io.keelson.settings.SettingType.listOf;
import static io.keelson.settings.SettingType.text;

import io.keelson.model.Address;
import java.util.List;

/** What every client of the SDK can set. The catalog is that of the admin client, which has no settings of its own. */
public final class ClientSettings {
    public static final Catalog CATALOG = new Catalog("client");

    public static final Setting<List<Address>> BOOTSTRAP_SERVERS = CATALOG.declare(
            "bootstrap.servers",
            listOf("host:port of one or more nodes, with commas between", Address::parse),
            null,
            "Required. Where to find the cluster. The client learns of the other nodes from the first"
                    + " that answers.");
    public static final Setting<String> CLIENT_ID = CATALOG.declare(
            "client.id",
            text("one line of text"),
            null,
            "A name for the client in its thread names and its warnings, and for quotas.");
    public static final Setting<Integer> REQUEST_TIMEOUT_MS = CATALOG.declare(
            "request.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "30000",
            "How long a live node may take over one attempt. A silent node is given up after 2 s"
                    + " whatever this says.");
    public static final Setting<Integer> RETRY_BACKOFF_MS = CATALOG.declare(
            "retry.backoff.ms",
            ints(1, 60_000),
            "100",
            "The longest wait between attempts. The first retries come sooner, and a new leader is"
                    + " tried at once.");
    public static final Setting<Integer> DEFAULT_API_TIMEOUT_MS = CATALOG.declare(
            "default.api.timeout.ms",
            ints(1, Integer.MAX_VALUE),
            "60000",
            "How long a call that asks the cluster something, and has no timeout of its own, keeps trying.");

    public static final Setting<SecurityProtocol> SECURITY_PROTOCOL = CATALOG.declare(
            "security.protocol",
            SettingType.oneOf(List.of(SecurityProtocol.values())),
            "PLAINTEXT",
            "With SSL, the client speaks TLS, and checks each node's certificate"
                    + " and host name. With SASL, it logs in.");

    static {
        CATALOG.including(TlsSettings.FILES).including(SaslSettings.OF_CLIENTS).including(SaslSettings.KERBEROS);
    }

    private ClientSettings() {}

    /** A new catalog that begins with these settings. */
    static Catalog extendedFor(String kind) {
        return new Catalog(kind).including(CATALOG);
    }

    static SettingType<String> codecNames() {
        return text("bytes, string, integer, long, uuid or the name of a class");
    }
}
