package io.keelson.chaos.network;

import io.keelson.model.Address;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands at the address where peers dial one node. Nodes take a refused connection as proof of death, so it listens
 * exactly while the node does, whatever is cut. Thread-safe.
 */
public final class PeerProxy {
    private static final int BACKLOG = 256;

    private final int nodeId;
    private final Address front;
    private final Address back;
    private final Cuts cuts;
    private final Interception interception;
    private final Consumer<String> onFailure;
    private @Nullable ServerSocket listener;

    /** {@code onFailure} hears of what makes the proxy unfit for its job, on any thread. */
    public PeerProxy(
            int nodeId, Address front, Address back, Cuts cuts, Interception interception, Consumer<String> onFailure) {
        this.nodeId = nodeId;
        this.front = front;
        this.back = back;
        this.cuts = cuts;
        this.interception = interception;
        this.onFailure = onFailure;
    }

    /** Starts to accept connections. Call this once the node listens. */
    public synchronized void open() throws IOException {
        refuse();
        ServerSocket opened = new ServerSocket();
        listener = opened;
        opened.setReuseAddress(true);
        opened.bind(new InetSocketAddress(front.host(), front.port()), BACKLOG);
        spawn(() -> acceptAll(opened));
    }

    /** Frees the port. Connections that are open end when their node's side does. */
    public synchronized void refuse() {
        if (listener != null) {
            Relay.close(listener);
            listener = null;
        }
    }

    private void acceptAll(ServerSocket from) {
        try {
            while (true) {
                connect(from.accept(), from);
            }
        } catch (IOException cause) {
            if (!from.isClosed()) {
                onFailure.accept("The proxy of node %s has failed: %s".formatted(nodeId, cause));
            }
        }
    }

    private void connect(Socket dialler, ServerSocket from) {
        Socket node = new Socket();
        Relay relay;
        try {
            dialler.setTcpNoDelay(true);
            node.setTcpNoDelay(true);
            node.connect(new InetSocketAddress(back.host(), back.port()));
            relay = new Relay(interception.of(dialler, true), interception.of(node, false), nodeId, cuts);
        } catch (IOException cause) {
            if (cause instanceof ConnectException) {
                // The node has closed its port, so the next attempt must be refused.
                Relay.close(from);
            }
            Relay.close(dialler);
            Relay.close(node);
            return;
        }

        spawn(relay::carryOutbound);
        spawn(() -> relay.carryInbound(stranger ->
                onFailure.accept("The proxy of node %s cannot tell who dialled, so it could not cut the link: %s."
                        .formatted(nodeId, stranger.getMessage()))));
    }

    private interface Task {
        void run() throws InterruptedException;
    }

    private void spawn(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException interrupted) {
                        Thread.currentThread().interrupt();
                    }
                },
                "proxy-" + nodeId);
        thread.setDaemon(true);
        thread.start();
    }
}
