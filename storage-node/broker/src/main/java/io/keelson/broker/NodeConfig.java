package io.keelson.broker;

import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import io.keelson.settings.VoterAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A node's settings, checked against each other, with the defaults that depend on other settings worked out. */
public final class NodeConfig {
    private static final List<String> WILDCARD_HOSTS = List.of("0.0.0.0", "::");

    private final Settings settings;
    private final Path baseFolder;
    private final int nodeId;
    private final List<Role> roles;

    /**
     * Relative paths start at the base folder.
     *
     * @throws RefusedException if a setting is missing, or contradicts another
     */
    public NodeConfig(Settings settings, Path baseFolder) {
        this.settings = settings;
        this.baseFolder = baseFolder;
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
        dataDir();
        for (ListenerAddress.Name name : ListenerAddress.Name.values()) {
            requireDialable(name);
        }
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
        return baseFolder.resolve(settings.get(NodeSettings.DATA_DIR));
    }

    public Optional<Path> pidFile() {
        return settings.find(NodeSettings.PID_FILE).map(baseFolder::resolve);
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

    private void requireDialable(ListenerAddress.Name name) {
        if (WILDCARD_HOSTS.contains(advertised(name).host())) {
            throw invalid(("Nobody can connect to %s, the address of the %s listener. Give this machine's name in"
                            + " advertised.listeners.")
                    .formatted(advertised(name), name));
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
