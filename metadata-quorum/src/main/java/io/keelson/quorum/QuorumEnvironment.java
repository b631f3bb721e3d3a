package io.keelson.quorum;

import io.keelson.wire.Dialer;
import java.util.concurrent.Executor;
import io.keelson.loop.Loop;
import com.codahale.metrics.MetricRegistry;
import java.util.random.RandomGenerator;
/**
 * All that a {@link ControlPlane} uses of the world.
 *
 * @param loop the control loop
 * @param dialer opens links for that loop
 * @param disk runs the store's work
 */
public record QuorumEnvironment(Loop loop, Dialer dialer, Executor disk, RandomGenerator random, RaftStore store, MetricRegistry metrics) {}
