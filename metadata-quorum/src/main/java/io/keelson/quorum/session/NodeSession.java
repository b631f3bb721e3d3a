package io.keelson.quorum.session;

import io.keelson.loop.Loop;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeLease;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's membership: it registers, then sends heartbeats and holds the lease that they earn. It learns its node
 * epoch, like everything else, from the image. Runs on the control loop.
 */
public final class NodeSession {
    private static final Logger LOG = LoggerFactory.getLogger(NodeSession.class);

    private final NodeIdentity identity;
    private final OptionalLong cleanStopEpoch;
    private final Loop loop;
    private final QuorumContact quorum;
    private MetadataImage image = MetadataImage.EMPTY;
    private OptionalLong epoch = OptionalLong.empty();
    /** The oldest lease that waits for the image. */
    private @Nullable NodeLease leaseAheadOfImage;

    private boolean isLeftBehind;
    private long leaseUntilMillis;
    private boolean mayRegister;
    private boolean stopping;

    public NodeSession(NodeIdentity identity, OptionalLong cleanStopEpoch, Loop loop, QuorumContact quorum) {
        this.identity = identity;
        this.cleanStopEpoch = cleanStopEpoch;
        this.loop = loop;
        this.quorum = quorum;
    }

    public OptionalLong epoch() {
        return epoch;
    }

    public long leaseUntilMillis() {
        return leaseUntilMillis;
    }

    /** The data folder has recorded the cluster's id. */
    public void allowRegistration() {
        mayRegister = true;
        speak();
    }

    /** Sends a heartbeat, or asks to register. */
    public void speak() {
        noteWhetherLeftBehind();
        if (isLeftBehind && !stopping) {
            return; // Silence gets it fenced. Otherwise it would be given partitions to lead, and never hear of them.
        }
        if (epoch.isPresent()) {
            quorum.send(ControlMessage.newBuilder()
                    .setHeartbeat(NodeHeartbeat.newBuilder()
                            .setNodeEpoch(epoch.getAsLong())
                            .setSentAtMillis(loop.nowMillis())
                            .setStopping(stopping)));
        } else if (mayRegister && !stopping) {
            RegisterNode.Builder request = RegisterNode.newBuilder().setNode(identity);
            registration().ifPresent(previous -> request.setPreviousEpoch(previous.epoch()));
            cleanStopEpoch.ifPresent(request::setCleanStopEpoch);
            quorum.send(ControlMessage.newBuilder().setRegister(request));
        }
    }

    /**
     * Follows the image.
     *
     * @throws CannotRunException if this node has been decommissioned, or another process has taken its id
     */
    public void onImage(MetadataImage next) {
        if (next.cluster().hasRemoved(identity)) {
            throw new DecommissionedException(identity.getId());
        }
        Optional<NodeRegistration> before = registration();
        image = next;
        Optional<NodeRegistration> node = registration();
        if (node.isPresent() && !node.equals(before)) {
            onRegistrationChanged(node.get());
        }
        NodeLease waiting = leaseAheadOfImage;
        leaseAheadOfImage = null;
        if (waiting != null) {
            onLease(waiting);
        }
    }

    /** An older image may still name this node as a leader that it ceased to be while it was fenced. */
    public void onLease(NodeLease lease) {
        if (!epoch.equals(OptionalLong.of(lease.getHeartbeat().getNodeEpoch()))) {
            return;
        }
        if (lease.getMetadataOffset() <= image.offset()) {
            leaseUntilMillis = Math.max(leaseUntilMillis, endMillis(lease));
        } else if (leaseAheadOfImage == null) {
            leaseAheadOfImage = lease;
        }
    }

    /** Asks to be fenced for good. */
    void stop() {
        stopping = true;
        speak();
    }

    /** Whether this process leads nothing, and never will. */
    boolean isRetired() {
        return stopping && (epoch.isEmpty() || registration().orElseThrow().stopping());
    }

    /** It is left behind while a lease has run out before the image has reached it. */
    private void noteWhetherLeftBehind() {
        boolean wasLeftBehind = isLeftBehind;
        isLeftBehind = leaseAheadOfImage != null && loop.nowMillis() >= endMillis(leaseAheadOfImage);
        if (isLeftBehind && !wasLeftBehind) {
            LOG.warn(
                    "This node's copy of the metadata has fallen behind, at offset {}. It will count as down until it"
                            + " catches up. If this lasts, check the disk that holds data.dir.",
                    image.offset());
        }
    }

    private static long endMillis(NodeLease lease) {
        return lease.getHeartbeat().getSentAtMillis() + lease.getDurationMillis();
    }

    private void onRegistrationChanged(NodeRegistration node) {
        if (node.incarnationId().equals(MetadataRecords.uuid(identity.getIncarnationId()))) {
            epoch = OptionalLong.of(node.epoch());
        } else if (epoch.isPresent()) {
            throw new CannotRunException(
                    ("Stopping: duplicate node.id. Another process, at %s, has registered as node %d. Give"
                                    + " each node its own node.id.")
                            .formatted(node.peerAddress(), node.id()));
        }
        if (!node.stopping() || epoch.isEmpty()) {
            speak();
        }
    }

    private Optional<NodeRegistration> registration() {
        return image.node(identity.getId());
    }
}
