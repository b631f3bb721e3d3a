package io.keelson.quorum.mesh;

import io.keelson.model.Address;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ControlHello;
import java.util.Optional;

/**
 * Whom a node lets in. The reason for turning a hello away is written for the operator of the node that sent it, and
 * travels as the reason for aborting its link.
 */
final class HelloRules {
    static final int PROTOCOL_VERSION = 1;

    /** Begins the reasons that will hold until an operator acts. */
    static final String TURNED_AWAY = "Turned away: ";

    /** The reason given by a node that has left the mesh, though its port may still be open. */
    static final String STOPPED = "The node has stopped.";

    private HelloRules() {}

    /**
     * Why the link must be aborted, or empty if it may stay.
     *
     * @param liveAt where a process with the sender's node id is being heard from, if one is
     */
    static Optional<String> objection(ControlHello own, ControlHello hello, Optional<Address> liveAt) {
        if (hello.getProtocolVersion() > PROTOCOL_VERSION) {
            return turnAway("node %d speaks control protocol %d, and node %d only %d. Run the same release on both."
                    .formatted(hello.getNodeId(), hello.getProtocolVersion(), own.getNodeId(), PROTOCOL_VERSION));
        }
        if (!own.getClusterId().isEmpty()
                && !hello.getClusterId().isEmpty()
                && !own.getClusterId().equals(hello.getClusterId())) {
            return turnAway(("the data folder of node %d belongs to cluster %s, but node %d is in cluster %s. Point"
                            + " data.dir at the right folder or an empty one, or correct controller.quorum.voters.")
                    .formatted(
                            hello.getNodeId(),
                            UserText.quote(hello.getClusterId()),
                            own.getNodeId(),
                            UserText.quote(own.getClusterId())));
        }
        if (hello.getRecipientId() != own.getNodeId()) {
            return turnAway("the node at %s has node.id %d, not %d. Correct controller.quorum.voters."
                    .formatted(own.getPeerAddress(), own.getNodeId(), hello.getRecipientId()));
        }
        Address address;
        try {
            address = Address.parse(hello.getPeerAddress());
        } catch (IllegalArgumentException malformed) {
            return turnAway(malformed.getMessage() + " Correct advertised.listeners.");
        }
        Optional<Address> rival = hello.getNodeId() == own.getNodeId()
                ? Optional.of(Address.parse(own.getPeerAddress()))
                : liveAt.filter(live -> !live.equals(address));
        return rival.flatMap(
                live -> turnAway(("duplicate node.id. Node %d is already running at %s. Give each node its own"
                                + " node.id, or stop the other.")
                        .formatted(hello.getNodeId(), live)));
    }

    private static Optional<String> turnAway(String reason) {
        return Optional.of(TURNED_AWAY + reason);
    }
}
