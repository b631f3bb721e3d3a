package io.keelson.quorum.session;

import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.PartitionRequestBatch;
import io.keelson.quorum.image.MetadataImage;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Forwards replicas' requests to the controller. Replicas repeat them, but the latest for each partition is also held
 * for a moment, so that a new controller need not wait for the repeat. Runs on the control loop.
 */
public final class HeldRequests {
    private static final long HOLD_MILLIS = 1000;
    private static final int MAX_REQUESTS_PER_MESSAGE = 10_000;

    private record Held(PartitionRequest request, long sinceMillis) {}

    private final Loop loop;
    private final QuorumContact quorum;
    private final NodeSession session;
    private final SortedMap<PartitionId, Held> held = new TreeMap<>();

    public HeldRequests(Loop loop, QuorumContact quorum, NodeSession session) {
        this.loop = loop;
        this.quorum = quorum;
        this.session = session;
    }

    public void add(List<PartitionRequest> requests) {
        if (session.epoch().isPresent()) {
            long nowMillis = loop.nowMillis();
            requests.forEach(
                    request -> held.put(PartitionId.from(request.getPartition()), new Held(request, nowMillis)));
            send(requests);
        }
    }

    /** Sends again those that the image has not overtaken. */
    public void resend(MetadataImage image) {
        held.entrySet()
                .removeIf(each -> image.partition(each.getKey())
                        .filter(state -> state.partitionEpoch()
                                == each.getValue().request().getPartitionEpoch())
                        .isEmpty());
        send(held.values().stream().map(Held::request).toList());
    }

    public void expire() {
        long nowMillis = loop.nowMillis();
        held.values().removeIf(each -> nowMillis - each.sinceMillis() >= HOLD_MILLIS);
    }

    private void send(List<PartitionRequest> requests) {
        for (int from = 0; from < requests.size(); from += MAX_REQUESTS_PER_MESSAGE) {
            quorum.send(ControlMessage.newBuilder()
                    .setPartitionRequests(PartitionRequestBatch.newBuilder()
                            .setNodeEpoch(session.epoch().orElseThrow())
                            .addAllRequests(requests.subList(
                                    from, Math.min(requests.size(), from + MAX_REQUESTS_PER_MESSAGE)))));
        }
    }
}
