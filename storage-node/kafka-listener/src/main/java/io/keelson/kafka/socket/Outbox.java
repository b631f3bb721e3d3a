package io.keelson.kafka.socket;

import io.keelson.broker.Broker;
import io.keelson.broker.MemoryBudget;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;

/** The replies that a socket has yet to take. They count against the node's memory for readers until it has. */
final class Outbox {
    private final Channel socket;
    private final MemoryBudget memory;
    private final Loop loop;
    private final Deferred flush;
    private long unsentBytes;
    private long movedMillis;

    Outbox(Channel socket, Broker broker) {
        this.socket = socket;
        this.memory = broker.fetchMemory();
        this.loop = broker.loop();
        this.flush = new Deferred(loop, socket::flush);
    }

    /** Takes the frame over. Those of one turn of the loop leave together. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void send(ByteBuf frame) {
        int sizeBytes = frame.readableBytes();
        movedMillis = unsentBytes == 0 ? loop.nowMillis() : movedMillis;
        unsentBytes += sizeBytes;
        memory.charge(sizeBytes);
        socket.write(frame).addListener(sent -> {
            unsentBytes -= sizeBytes;
            movedMillis = loop.nowMillis();
            memory.release(sizeBytes);
        });
        flush.request();
    }

    /** Whether the client has left a reply untaken for this long, while others need the memory. */
    boolean isHoarding(long millis) {
        return unsentBytes > 0 && loop.nowMillis() - movedMillis > millis && !memory.hasRoom();
    }
}
