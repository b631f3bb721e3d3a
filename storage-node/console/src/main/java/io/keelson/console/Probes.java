package io.keelson.console;

import com.google.protobuf.ByteString;
import io.keelson.broker.Node;
import io.keelson.broker.Recovery;
import io.keelson.console.http.Response;
import io.keelson.console.metrics.LoopWatch;
import io.keelson.quorum.ClusterView;
import java.util.List;
import java.util.Optional;

/** Answers a supervisor's two questions. Any thread may ask, and nothing waits for a loop. */
final class Probes {
    /** Long enough that no pause of the collector gets a node killed. */
    private static final long HUNG_MILLIS = 60_000;

    private static final Response STARTING = readiness(false, "opening the metadata store", 0, 0);

    private final Node node;
    private final List<LoopWatch> loops;

    Probes(Node node, List<LoopWatch> loops) {
        this.node = node;
        this.loops = loops;
    }

    static Response beforeStart(boolean asksReadiness) {
        return asksReadiness ? STARTING : liveness(true);
    }

    /** A node that is recovering, or has no quorum, is alive: a restart would not help it. */
    Response live() {
        return liveness(loops.stream().allMatch(loop -> loop.silentMillis() < HUNG_MILLIS));
    }

    Response ready() {
        ClusterView view = node.view();
        Recovery recovery = node.recovery();
        Optional<String> obstacle;
        if (view.nodeEpoch().isEmpty()) {
            obstacle = Optional.of("joining the cluster");
        } else if (!recovery.isDone()) {
            obstacle = Optional.of("recovering logs");
        } else {
            obstacle = Optional.of("out of touch with the controller")
                    .filter(any -> view.leaseUntilMillis()
                            <= node.stations().get(0).loop().nowMillis());
        }
        return readiness(obstacle.isEmpty(), obstacle.orElse("ready"), recovery.recoveredLogs(), recovery.logs());
    }

    private static Response liveness(boolean isLive) {
        return json(isLive, "{\"live\":" + isLive + "}");
    }

    private static Response readiness(boolean isReady, String state, int recoveredLogs, int logs) {
        return json(
                isReady,
                "{\"ready\":%s,\"state\":\"%s\",\"recoveredLogs\":%s,\"logs\":%s}"
                        .formatted(isReady, state, recoveredLogs, logs));
    }

    /** Written by hand, so that a node which is only ever probed never loads the JSON library. */
    private static Response json(boolean isWell, String text) {
        return Response.of(isWell ? 200 : 503, "application/json", ByteString.copyFromUtf8(text + "\n"));
    }
}
