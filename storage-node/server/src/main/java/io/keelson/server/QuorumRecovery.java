package io.keelson.server;

import io.keelson.broker.NodeConfig;
import io.keelson.log.DataFolder;
import io.keelson.log.disk.FileDisk;
import io.keelson.model.CannotRunException;
import io.keelson.quorum.LocalNode;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.quorum.raft.Takeover;
import io.keelson.quorum.store.RocksRaftStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Runs a {@link Takeover} on the data folder of a node that is stopped. */
public final class QuorumRecovery {
    private QuorumRecovery() {}

    /**
     * Returns where the node's metadata ended, for a person to read.
     *
     * @throws CannotRunException if the node is running, or cannot take over
     */
    @SuppressWarnings("try") // The lock is only held.
    public static String run(Path propertiesFile, boolean takesOver) throws IOException {
        NodeConfig node = NodeFile.read(propertiesFile);
        RaftConfig raft = LocalNode.raftConfig(node.nodeId(), node.roles(), Optional.empty(), node.settings());
        try (Closeable lock = DataFolder.lockStopped(new FileDisk(), node.dataDir(), node.nodeId());
                RocksRaftStore store = RocksRaftStore.openIntact(DataFolder.metadataPathIn(node.dataDir()))) {
            Takeover takeover = new Takeover(raft, store);
            String found = takeover.describe();
            if (takesOver) {
                takeover.carryOut();
            }
            return found;
        }
    }
}
