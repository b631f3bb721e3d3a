package io.keelson.replication;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.PartitionRequest;
import java.util.List;

/** What the replicas of a loop need from their node. Called on that loop. */
public interface ReplicaHost {
    /** Passes requests to the controller, if there is one in reach. */
    void request(List<PartitionRequest> requests);

    /**
     * Sets a faulty log aside and opens an empty or a salvaged one, ending in {@link Replicas#attach} or
     * {@link Replicas#fail}.
     */
    void replaceLog(PartitionId partition);

    /** The replica is in sync, so any copy that was set aside is no longer needed. */
    void onInSync(PartitionId partition);

    /** Runs the task once this loop's logs hold few enough unsynced bytes to take more. That may be at once. */
    void whenDiskHasRoom(Runnable task);
}
