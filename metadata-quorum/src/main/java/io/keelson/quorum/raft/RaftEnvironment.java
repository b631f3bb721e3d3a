package io.keelson.quorum.raft;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * What Raft runs on.
 *
 * @param disk runs the store's writes, which block; Raft hands it one at a time
 * @param random supplies a blank store's id, so it must not repeat itself from one start of a node to the next
 */
public record RaftEnvironment(
        Loop loop,
        Executor disk,
        RandomGenerator random,
        RaftStore store,
        RaftTransport transport,
        MetricRegistry metrics) {}
