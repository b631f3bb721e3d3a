package io.keelson.quorum.session;

import io.keelson.model.CannotRunException;

/** This node's work is done. It stops with success, so that no supervisor starts it again. */
public final class DecommissionedException extends CannotRunException {
    private static final long serialVersionUID = 1;

    DecommissionedException(int nodeId) {
        super("Stopping: node " + nodeId + " has been decommissioned, and holds nothing that the cluster needs."
                + " To use this machine again, start it on an empty data folder.");
    }
}
