package io.keelson.kafka.socket;

import io.keelson.broker.MemoryBudget;
import io.keelson.broker.Station;
import io.keelson.loop.Deferred;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;

/** The replies that a socket has yet to take. They count against the node's memory for readers until it has. */
final class Outbox {
    private final Channel socket;
    private final MemoryBudget memory;
    private final Movement movement;
    private final Deferred flush;
    private int unsent;

    Outbox(Channel socket, Station station) {
        this.socket = socket;
        this.memory = station.fetchMemory();
        this.movement = new Movement(station.loop());
        this.flush = new Deferred(station.loop(), socket::flush);
    }

    /** Takes the frame over. Those of one turn of the loop leave together. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void send(ByteBuf frame) {
        if (unsent++ == 0) {
            movement.restart();
        }
        memory.charge(frame.readableBytes());
        socket.write(frame, socket.newProgressivePromise().addListener(new Departure(frame.readableBytes())));
        flush.request();
    }

    /** Whether the client has stopped taking its replies, while others need the memory. */
    boolean isHoarding() {
        return unsent > 0 && movement.hasStalled() && !memory.hasRoom();
    }

    private final class Departure implements ChannelProgressiveFutureListener {
        private final int sizeBytes;
        private long sentBytes;

        Departure(int sizeBytes) {
            this.sizeBytes = sizeBytes;
        }

        @Override
        public void operationProgressed(ChannelProgressiveFuture write, long progressBytes, long totalBytes) {
            movement.add(progressBytes - sentBytes);
            sentBytes = progressBytes;
        }

        @Override
        public void operationComplete(ChannelProgressiveFuture write) {
            movement.add(sizeBytes - sentBytes); // Under TLS a write reports only its end.
            unsent--;
            memory.release(sizeBytes);
        }
    }
}
