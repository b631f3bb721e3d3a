package io.keelson.settings;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings of TLS: the files, which nodes and clients name alike, and those that only nodes have. */
public final class TlsSettings {
    static final Catalog FILES = new Catalog("TLS");
    static final Catalog OF_NODES = new Catalog("TLS");

    private static final SettingType<String> FORMATS = SettingType.oneOf(List.of("PEM", "PKCS12", "JKS"));
    private static final String FORMAT_HELP = "Accepted for the sake of Kafka's files. The content decides the format.";

    public static final Setting<String> KEYSTORE_LOCATION = FILES.declare(
            "ssl.keystore.location",
            SettingType.text("a path"),
            null,
            "The own private key and its chain of certificates, as PEM or PKCS12. A node needs it for"
                    + " TLS, and a client only if the node asks for a certificate.");
    public static final Setting<String> KEYSTORE_PASSWORD =
            FILES.declare("ssl.keystore.password", SettingType.secrets(), null, "Opens that file, if it is PKCS12.");
    public static final Setting<String> KEY_PASSWORD = FILES.declare(
            "ssl.key.password", SettingType.secrets(), null, "Opens the key in it. By default, the file's password.");
    public static final Setting<String> KEYSTORE_TYPE = FILES.declare("ssl.keystore.type", FORMATS, null, FORMAT_HELP);
    public static final Setting<String> TRUSTSTORE_LOCATION = FILES.declare(
            "ssl.truststore.location",
            SettingType.text("a path"),
            null,
            "The certificates of the authorities to trust, as PEM or PKCS12. By default a client trusts"
                    + " the JDK's. A node needs it to check its peers or its clients.");
    public static final Setting<String> TRUSTSTORE_PASSWORD =
            FILES.declare("ssl.truststore.password", SettingType.secrets(), null, "Opens that file, if it is PKCS12.");
    public static final Setting<String> TRUSTSTORE_TYPE =
            FILES.declare("ssl.truststore.type", FORMATS, null, FORMAT_HELP);

    public static final Setting<List<Map.Entry<ListenerAddress.Name, SecurityProtocol>>> PROTOCOL_MAP =
            OF_NODES.declare(
                    "listener.security.protocol.map",
                    SettingType.listOf(
                                    "pairs such as CLIENT:SASL_SSL or PEER:SSL, with commas between",
                                    TlsSettings::pairOf)
                            .where(pairs -> pairs.stream()
                                            .map(Map.Entry::getKey)
                                            .distinct()
                                            .count()
                                    == pairs.size()),
                    null,
                    "What each listener speaks: PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL. One that is"
                            + " left out speaks PLAINTEXT. PEER takes the first two, and must be the same on every"
                            + " node. HTTP takes all but SASL_PLAINTEXT.");
    public static final Setting<String> CLIENT_AUTH = OF_NODES.declare(
            "ssl.client.auth",
            SettingType.oneOf(List.of("none", "requested", "required")),
            "none",
            "Whether the CLIENT, KAFKA and HTTP listeners ask for a certificate. Peers always need one.");
    public static final Setting<Pattern> PEER_SUBJECTS = OF_NODES.declare(
            "ssl.peer.subjects",
            SettingType.parsedBy("a regular expression", Pattern::compile),
            "CN=keelson-node-[0-9]+",
            "Only a certificate whose whole subject matches, as RFC 2253 writes it, counts as a node's.");

    private TlsSettings() {}

    public static SecurityProtocol protocolOf(ListenerAddress.Name listener, Settings node) {
        return node.find(PROTOCOL_MAP).orElse(List.of()).stream()
                .filter(pair -> pair.getKey() == listener)
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(SecurityProtocol.PLAINTEXT);
    }

    private static Map.Entry<ListenerAddress.Name, SecurityProtocol> pairOf(String text) {
        String[] parts = text.toUpperCase(Locale.ROOT).split(":", -1);
        if (parts.length != 2) {
            throw new IllegalArgumentException(text);
        }
        return Map.entry(ListenerAddress.Name.valueOf(parts[0].strip()), SecurityProtocol.valueOf(parts[1].strip()));
    }
}
