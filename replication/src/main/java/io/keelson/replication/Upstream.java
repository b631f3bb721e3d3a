package io.keelson.replication;

import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.proto.peer.v1.FollowerMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One leader's stream, as the followers on one loop see it. It gathers their replies into frames. Owned by that loop.
 */
final class Upstream {
    private final int leaderId;
    private final Consumer<List<FollowerMessage>> sender;
    private final Deferred flush;
    private List<FollowerMessage> replies = new ArrayList<>();

    Upstream(Loop loop, int leaderId, Consumer<List<FollowerMessage>> sender) {
        this.leaderId = leaderId;
        this.sender = sender;
        this.flush = new Deferred(loop, this::flush);
    }

    int leaderId() {
        return leaderId;
    }

    void send(FollowerMessage.Builder reply) {
        replies.add(reply.build());
        flush.request();
    }

    private void flush() {
        sender.accept(replies);
        replies = new ArrayList<>();
    }
}
