package io.keelson.replication;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.PartitionRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sends each replica's request to the controller as soon as it changes, and again now and then until it is settled. */
final class Petitions {
    private static final long REPEAT_MILLIS = 300;

    private record Sent(PartitionRequest request, long atMillis) {}

    private final ReplicaHost host;
    private final Map<PartitionId, Sent> sent = new HashMap<>();
    private final List<PartitionRequest> due = new ArrayList<>();

    Petitions(ReplicaHost host) {
        this.host = host;
    }

    /** Takes note of what the replica wants now, and says whether it wants anything. */
    boolean review(Replica replica, long nowMillis) {
        PartitionRequest request = replica.request();
        if (request == null) {
            forget(replica.partition());
            return false;
        }
        Sent last = sent.get(replica.partition());
        if (last == null || !last.request.equals(request) || nowMillis - last.atMillis >= REPEAT_MILLIS) {
            sent.put(replica.partition(), new Sent(request, nowMillis));
            due.add(request);
        }
        return true;
    }

    void forget(PartitionId partition) {
        sent.remove(partition);
    }

    void send() {
        if (!due.isEmpty()) {
            host.request(List.copyOf(due));
            due.clear();
        }
    }
}
