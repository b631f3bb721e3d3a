package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.access.AccessEnvironment;
import io.keelson.log.disk.Disk;
import io.keelson.loop.Loop;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.quorum.raft.RaftStore;
import io.keelson.wire.Dialer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * All that a node uses of the world. The server supplies real threads, sockets and disks, and the simulator fakes.
 *
 * @param control runs Raft, the controller and the heartbeats, so that a busy data path cannot cause an election
 * @param data own the partitions and serve clients
 * @param logThreads run the logs' disk work, in any order
 * @param quorumThread runs the metadata store's disk work, which must not queue behind the logs'
 * @param random used at the start, and then only on the control loop
 */
public record NodeEnvironment(
        Lane control,
        List<Lane> data,
        Disk disk,
        Executor logThreads,
        Executor quorumThread,
        RaftStores raftStores,
        RandomGenerator random,
        AccessEnvironment access,
        MetricRegistry metrics) {
    /** A loop, and the dialer whose links belong to it. */
    public record Lane(Loop loop, Dialer dialer) {}

    /** Opens the metadata store. May block. */
    public interface RaftStores {
        RaftStore open(Path folder, RaftConfig config);
    }

    public NodeEnvironment {
        data = List.copyOf(data);
    }
}
