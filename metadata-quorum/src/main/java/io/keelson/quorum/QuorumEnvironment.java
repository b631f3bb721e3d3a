package io.keelson.quorum;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import io.keelson.quorum.raft.RaftStore;
import io.keelson.wire.Dialer;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * All that a {@link ControlPlane} uses of the world.
 *
 * @param loop the control loop
 * @param dialer opens links for that loop
 * @param disk runs the store's writes
 * @param random must not repeat itself from one start of a node to the next
 * @param store the caller closes it, after the control plane
 */
public record QuorumEnvironment(
        Loop loop, Dialer dialer, Executor disk, RandomGenerator random, RaftStore store, MetricRegistry metrics) {}
