package io.keelson.quorum.controller;

import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.ControllerReply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The calls that nodes have forwarded to this controller. A caller repeats its call until it is answered, so each is
 * remembered for a while and decided only once.
 */
final class CallQueue {
    private static final int MAX_WAITING = 1000;
    private static final int MAX_REMEMBERED = 2000;

    /** Names a call. */
    record Key(int nodeId, long callId) {}

    private final BiConsumer<Integer, ControllerReply> send;
    private final Map<Key, ControllerCall> waiting = new LinkedHashMap<>();

    /** Oldest first. A reply is empty while it awaits the quorum. */
    private final Map<Key, Optional<ControllerReply>> decided = new LinkedHashMap<>();

    CallQueue(BiConsumer<Integer, ControllerReply> send) {
        this.send = send;
    }

    /** A full queue drops the call rather than refuse it, since an earlier controller may have carried it out. */
    void add(int nodeId, ControllerCall call) {
        Key key = new Key(nodeId, call.getId());
        if (decided.containsKey(key)) {
            decided.get(key).ifPresent(reply -> send.accept(nodeId, reply));
        } else if (waiting.size() < MAX_WAITING) {
            waiting.put(key, call);
        }
    }

    Optional<ControllerCall> first() {
        return waiting.values().stream().findFirst();
    }

    /** The first call has been decided. */
    Key takeFirst() {
        Key key = waiting.keySet().iterator().next();
        waiting.remove(key);
        decided.put(key, Optional.empty());
        if (decided.size() > MAX_REMEMBERED) {
            decided.remove(decided.keySet().iterator().next());
        }
        return key;
    }

    void answer(Key key, ControllerReply reply) {
        decided.replace(key, Optional.of(reply));
        send.accept(key.nodeId(), reply);
    }
}
