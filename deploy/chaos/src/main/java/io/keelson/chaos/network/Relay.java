package io.keelson.chaos.network;

import java.io.Closeable;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * One connection through a proxy, with a thread for each direction. A cut holds back bytes, and the news of a close,
 * and delivers them once it is mended, as TCP's retransmissions would.
 */
final class Relay {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int UNNAMED = -1;

    private final Socket dialler;
    private final Socket node;
    private final int nodeId;
    private final Cuts cuts;
    private final AtomicInteger directionsOpen = new AtomicInteger(2);
    private volatile int diallerId = UNNAMED;

    Relay(Socket dialler, Socket node, int nodeId, Cuts cuts) {
        this.dialler = dialler;
        this.node = node;
        this.nodeId = nodeId;
        this.cuts = cuts;
    }

    /** Runs until the dialler has closed and the node has been told. */
    void carryInbound(Consumer<ProtocolException> onStranger) throws InterruptedException {
        try {
            Opening opening = Opening.read(dialler.getInputStream(), node.getOutputStream());
            diallerId = opening.diallerId();
            cuts.awaitPassage(diallerId, nodeId);
            write(node, opening.held(), opening.held().length);
        } catch (IOException ended) {
            if (ended instanceof ProtocolException stranger) {
                onStranger.accept(stranger);
            }
            close(dialler);
            close(node);
            return;
        }
        carry(dialler, node, () -> cuts.awaitPassage(diallerId, nodeId));
    }

    /** Runs until the node has closed and the dialler has been told. */
    void carryOutbound() throws InterruptedException {
        carry(node, dialler, () -> cuts.awaitPassage(nodeId, diallerId));
    }

    private interface Gate {
        void await() throws InterruptedException;
    }

    private void carry(Socket source, Socket sink, Gate gate) throws InterruptedException {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int count = read(source, buffer); count >= 0; count = read(source, buffer)) {
            gate.await();
            write(sink, buffer, count);
        }
        gate.await();
        try {
            sink.shutdownOutput();
        } catch (IOException gone) {
            // It has closed too.
        }
        if (directionsOpen.decrementAndGet() == 0) {
            close(source);
            close(sink);
        }
    }

    private static int read(Socket source, byte[] buffer) {
        try {
            return source.getInputStream().read(buffer);
        } catch (IOException reset) {
            return -1;
        }
    }

    private static void write(Socket sink, byte[] bytes, int count) {
        try {
            sink.getOutputStream().write(bytes, 0, count);
        } catch (IOException gone) {
            // The other direction reports this, once its own cut allows.
        }
    }

    static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Nothing more can be done with it.
        }
    }
}
