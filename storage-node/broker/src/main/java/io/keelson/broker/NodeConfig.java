package io.keelson.broker;

import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.sasl.Mechanism;
import io.keelson.settings.AccessSettings;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import io.keelson.settings.SaslSettings;
import io.keelson.settings.SecurityProtocol;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import io.keelson.settings.TopicSettings;
import io.keelson.settings.VoterAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node's settings, checked against each other, with the defaults that depend on other settings worked out. */
public final class NodeConfig {
    private static final Pattern WILDCARD_HOST = Pattern.compile("[0.:]+");
    private static final Pattern LOOPBACK_HOST = Pattern.compile("127\\.[\\d.]+|::1|localhost");

    /** What a shell would expand, unquote or drop as a comment, and a properties file takes as it stands. */
    private static final Pattern SHELL_SYNTAX = Pattern.compile("^[~$\"']|\\s#");

    private final Settings settings;
    private final Path dataDir;
    private final Optional<Path> pidFile;
    private final int nodeId;
    private final List<Role> roles;

    /**
     * Relative paths start at the base folder.
     *
     * @throws RefusedException if a setting is missing, or contradicts another
     */
    public NodeConfig(Settings settings, Path baseFolder) {
        this.settings = settings;
        this.nodeId = settings.get(NodeSettings.NODE_ID);
        Optional<VoterAddress> asVoter = settings.get(NodeSettings.CONTROLLER_QUORUM_VOTERS).stream()
                .filter(voter -> voter.nodeId() == nodeId)
                .findFirst();
        this.roles = settings
                .find(NodeSettings.PROCESS_ROLES)
                .orElse(asVoter.isPresent() ? List.of(Role.STORAGE, Role.CONTROLLER) : List.of(Role.STORAGE))
                .stream()
                .distinct()
                .sorted()
                .toList();
        this.dataDir = resolve(baseFolder, NodeSettings.DATA_DIR, settings.get(NodeSettings.DATA_DIR));
        this.pidFile =
                settings.find(NodeSettings.PID_FILE).map(path -> resolve(baseFolder, NodeSettings.PID_FILE, path));
        TopicSettings.requireConsistent(TopicSettings.effective(Settings.NONE, settings));
        Map<Address, ListenerAddress.Name> taken = new HashMap<>();
        for (ListenerAddress.Name name :
                Stream.of(ListenerAddress.Name.values()).filter(this::listens).toList()) {
            requireDialable(name);
            ListenerAddress.Name other = taken.put(listener(name), name);
            if (other != null) {
                throw invalid("listeners puts %s and %s at the same address. Give each a port of its own."
                        .formatted(other, name));
            }
        }
        if (!settings.isSet(TlsSettings.PROTOCOL_MAP)
                && (settings.isSet(TlsSettings.KEYSTORE_LOCATION) || settings.isSet(TlsSettings.CLIENT_AUTH))) {
            throw invalid("There are TLS settings, and yet no listener would use them. Say which do in"
                    + " listener.security.protocol.map, such as CLIENT:SSL,PEER:SSL,KAFKA:SSL.");
        }
        requireSoundLogins();
        settings.get(NodeSettings.CONTROLLER_QUORUM_VOTERS).forEach(this::requireInReach);
        asVoter.ifPresent(this::requireAbleToVote);
    }

    public Settings settings() {
        return settings;
    }

    public int nodeId() {
        return nodeId;
    }

    public List<Role> roles() {
        return roles;
    }

    public Path dataDir() {
        return dataDir;
    }

    public Optional<Path> pidFile() {
        return pidFile;
    }

    /** Whether the node opens this listener. KAFKA and HTTP may be left out. */
    public boolean listens(ListenerAddress.Name name) {
        boolean isListed =
                ListenerAddress.find(settings.get(NodeSettings.LISTENERS), name).isPresent();
        return switch (name) {
            case CLIENT, PEER -> true;
            case KAFKA -> isListed && settings.get(NodeSettings.KAFKA_LISTENER_ENABLE);
            case HTTP -> isListed;
        };
    }

    /** Where the listener binds. */
    public Address listener(ListenerAddress.Name name) {
        return ListenerAddress.find(settings.get(NodeSettings.LISTENERS), name)
                .orElseThrow(() -> invalid("listeners has no %s listener. Add %s://host:port.".formatted(name, name)));
    }

    /** Where others reach the listener. */
    public Address advertised(ListenerAddress.Name name) {
        Address bound = listener(name);
        return settings.find(NodeSettings.ADVERTISED_LISTENERS)
                .flatMap(all -> ListenerAddress.find(all, name))
                .orElse(bound);
    }

    private void requireSoundLogins() {
        if (TlsSettings.protocolOf(ListenerAddress.Name.PEER, settings).hasLogins()) {
            throw invalid("Nodes know each other by their certificates, and never log in. In"
                    + " listener.security.protocol.map, write PEER:SSL.");
        }
        List<Mechanism> mechanisms = settings.get(AccessSettings.MECHANISMS);
        SecurityProtocol http = TlsSettings.protocolOf(ListenerAddress.Name.HTTP, settings);
        if (http.hasLogins() && !(http.hasTls() && mechanisms.contains(Mechanism.PLAIN))) {
            throw invalid("A browser sends its password as it is, so nobody could log in over HTTP. Write"
                    + " HTTP:SASL_SSL in listener.security.protocol.map, and keep PLAIN in"
                    + " sasl.enabled.mechanisms.");
        }
        if (mechanisms.contains(Mechanism.GSSAPI) != settings.isSet(SaslSettings.KEYTAB)) {
            throw invalid("Kerberos takes both GSSAPI in sasl.enabled.mechanisms and"
                    + " sasl.kerberos.keytab. Give both, or neither.");
        }
        if (mechanisms.equals(List.of(Mechanism.PLAIN))
                && Stream.of(ListenerAddress.Name.values())
                        .anyMatch(name -> TlsSettings.protocolOf(name, settings) == SecurityProtocol.SASL_PLAINTEXT)) {
            throw invalid("PLAIN is offered only over TLS, so nobody could log in. Use SASL_SSL, or"
                    + " add SCRAM to sasl.enabled.mechanisms.");
        }
        if (!AccessSettings.authenticatesClients(settings)
                && (settings.isSet(AccessSettings.SUPER_USERS)
                        || settings.isSet(AccessSettings.FIRST_ADMIN_PASSWORD_FILE))) {
            throw invalid("There is an administrator, and yet no listener would ask who a client is. Use"
                    + " SASL_SSL in listener.security.protocol.map, or set ssl.client.auth.");
        }
    }

    private void requireDialable(ListenerAddress.Name name) {
        if (name != ListenerAddress.Name.HTTP
                && WILDCARD_HOST.matcher(advertised(name).host()).matches()) {
            throw invalid(("Nobody can connect to %s, the address of the %s listener. Give this machine's name in"
                            + " advertised.listeners.")
                    .formatted(advertised(name), name));
        }
    }

    private void requireInReach(VoterAddress voter) {
        Address address = voter.address();
        if (WILDCARD_HOST.matcher(address.host()).matches()) {
            throw invalid("Nobody can connect to %s. In controller.quorum.voters, give the name of node %d's machine."
                    .formatted(address, voter.nodeId()));
        }
        if (voter.nodeId() == nodeId) {
            return;
        }
        if (address.equals(advertised(ListenerAddress.Name.PEER))) {
            throw invalid(("controller.quorum.voters puts node %d at %s, which is the PEER listener of this node,"
                            + " %d. Correct node.id or listeners.")
                    .formatted(voter.nodeId(), address, nodeId));
        }
        if (!settings.isSet(NodeSettings.LISTENERS)
                && !LOOPBACK_HOST.matcher(address.host()).matches()) {
            throw invalid(("Node %d at %s could not reach this node, which by default listens only on loopback. Set"
                            + " listeners.")
                    .formatted(voter.nodeId(), address));
        }
    }

    /** The path that a setting gives, which is refused if it was written for a shell. */
    public static Path resolve(Path baseFolder, Setting<String> setting, String path) {
        if (SHELL_SYNTAX.matcher(path).find()) {
            throw invalid(("%s is %s, which would be taken literally. Write the bare path, with no quotes, ~,"
                            + " variable or comment.")
                    .formatted(setting.name(), UserText.quote(path)));
        }
        try {
            return baseFolder.resolve(path);
        } catch (InvalidPathException unusable) {
            throw invalid(("%s is %s, which cannot name a file here. Use plain ASCII, or set LC_ALL to a UTF-8 locale"
                            + " that is installed.")
                    .formatted(setting.name(), UserText.quote(path)));
        }
    }

    private void requireAbleToVote(VoterAddress voter) {
        if (!roles.contains(Role.CONTROLLER)) {
            throw invalid(
                    "Node %d is in controller.quorum.voters, and lacks the controller role. Add it to process.roles."
                            .formatted(nodeId));
        }
        Address peer = advertised(ListenerAddress.Name.PEER);
        if (voter.address().port() != peer.port()) {
            throw invalid(("controller.quorum.voters puts node %d at %s, and its PEER listener is at %s. Make the"
                            + " ports agree, or correct node.id.")
                    .formatted(nodeId, voter.address(), peer));
        }
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(new Refusal(ErrorCode.INVALID_SETTING, message));
    }
}
