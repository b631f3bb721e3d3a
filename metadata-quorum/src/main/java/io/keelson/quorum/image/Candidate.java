package io.keelson.quorum.image;

/**
 * A replica that held every committed record when it was listed.
 *
 * @param nodeEpoch the run of the node that held them
 * @param lost whether its copy has since been wiped or damaged, so that it cannot be elected
 * @param damage why it is lost, for a person to read; otherwise empty
 */
public record Candidate(int nodeId, long nodeEpoch, boolean lost, String damage) {
    /** The current run of the node, with an intact copy. */
    public static Candidate of(NodeRegistration node) {
        return new Candidate(node.id(), node.epoch(), false, "");
    }

    public Candidate asLost(String why) {
        return new Candidate(nodeId, nodeEpoch, true, why);
    }
}
