package io.keelson.quorum.controller;

import io.keelson.proto.peer.v1.ControllerReply;
import io.keelson.proto.peer.v1.MetadataRecord;
import java.util.List;
import java.util.Optional;

/**
 * What the controller has decided.
 *
 * @param records one entry for the metadata log, or none if nothing changes
 * @param reply the answer to the call that was decided, if one was. Send it only once the records are committed, or, if
 *     there are none, once a majority has confirmed the controller. Its metadata offset is not filled in
 */
public record Proposal(List<MetadataRecord> records, Optional<ControllerReply> reply) {
    public Proposal {
        records = List.copyOf(records);
    }

    /** Whether it takes away that node's right to a lease. */
    public boolean fences(int nodeId) {
        return records.stream()
                .takeWhile(MetadataRecord::hasNodeFencing) // A decision begins with its fencings.
                .map(MetadataRecord::getNodeFencing)
                .anyMatch(fencing -> fencing.getNodeId() == nodeId && fencing.getFenced());
    }
}
