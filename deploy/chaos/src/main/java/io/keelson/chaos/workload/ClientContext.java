package io.keelson.chaos.workload;

import io.keelson.chaos.history.History;
import io.keelson.client.TroubleListener;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.SessionOptions;
import io.keelson.loop.Loop;
import io.keelson.settings.Settings;
import io.keelson.wire.Dialer;
import java.util.random.RandomGenerator;

/**
 * Where a client runs. All the clients of a history must share a thread.
 *
 * @param troubles hears why the client is held up
 */
public record ClientContext(
        Loop loop, Dialer dialer, RandomGenerator random, History history, TroubleListener troubles) {
    public ClusterSession openSession(Settings settings) {
        return new ClusterSession(loop, dialer, random, SessionOptions.from(settings), troubles);
    }
}
