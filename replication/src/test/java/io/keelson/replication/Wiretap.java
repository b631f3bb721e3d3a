package io.keelson.replication;

import io.keelson.model.Address;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderMessage;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A node's dialer. It keeps the frames of the streams that the node leads, and can alter them on their way. */
final class Wiretap implements Dialer {
    final List<LeaderFrame> sent = new ArrayList<>();
    final List<FollowerMessage> received = new ArrayList<>();
    UnaryOperator<LeaderFrame> outgoing = UnaryOperator.identity();
    UnaryOperator<FollowerFrame> incoming = UnaryOperator.identity();

    private final Dialer network;

    Wiretap(Dialer network) {
        this.network = network;
    }

    List<LeaderMessage> messagesSent() {
        return sent.stream().flatMap(frame -> frame.getMessagesList().stream()).toList();
    }

    @Override
    @SuppressWarnings("unchecked")
    public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
        Tapped tapped = new Tapped((Link.Listener<FollowerFrame>) listener);
        tapped.link = network.dial(address, Route.REPLICATE, tapped);
        return (Link<Q>) tapped;
    }

    private final class Tapped extends ForwardingLink<LeaderFrame> implements Link.Listener<FollowerFrame> {
        private final Link.Listener<FollowerFrame> listener;
        private Link<LeaderFrame> link;

        Tapped(Link.Listener<FollowerFrame> listener) {
            this.listener = listener;
        }

        @Override
        public void send(LeaderFrame frame) {
            sent.add(frame);
            link.send(outgoing.apply(frame));
        }

        @Override
        protected Link<LeaderFrame> delegate() {
            return link;
        }

        @Override
        public void onMessage(FollowerFrame frame) {
            received.addAll(frame.getMessagesList());
            listener.onMessage(incoming.apply(frame));
        }

        @Override
        public void onReady() {
            listener.onReady();
        }

        @Override
        public void onClosed(Closure closure) {
            listener.onClosed(closure);
        }
    }
}
