package io.keelson.simulation;

import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.quorum.raft.StoredState;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.wire.Route;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Checks Raft's messages as they are sent: one leader for each term, and no vote or acknowledgement ahead of the store.
 */
final class RaftWatch implements Network.Tap {
    private final Function<Host, Machine> machines;
    private final Map<Long, Host> leaders = new HashMap<>();

    RaftWatch(Function<Host, Machine> machines) {
        this.machines = machines;
    }

    long termsWithALeader() {
        return leaders.size();
    }

    @Override
    public BiConsumer<Host, Object> onLink(Route<?, ?> route, Host dialler, Host acceptor) {
        return (sender, message) -> {
            if (message instanceof ControlMessage control && control.hasRaft()) {
                inspect(control.getRaft(), sender, acceptor);
            }
        };
    }

    private void inspect(RaftMessage message, Host sender, Host recipient) {
        if (message.hasAppend() && leaders.computeIfAbsent(message.getTerm(), term -> sender) != sender) {
            throw new AssertionError(
                    "%s and %s both lead term %d".formatted(sender, leaders.get(message.getTerm()), message.getTerm()));
        }
        boolean votes =
                message.getVoteReply().getGranted() && !message.getVoteReply().getPreVote();
        if (!votes && message.getAppendAck().getSyncedIndex() == 0) {
            return;
        }
        StoredState stored = machines.apply(sender).raftStore().contents();
        RaftHardState state = stored.hardState();
        // A later term in the store rules out a second vote in this one, and may have replaced its entries.
        long term = votes ? message.getVoteReply().getRequestTerm() : message.getTerm();
        if (state.getTerm() > term) {
            return;
        }
        if (votes
                && (state.getTerm() < term
                        || state.getVote().getNodeId()
                                != machines.apply(recipient).id())) {
            throw new AssertionError(
                    "%s votes for %s in term %d before that is in its store".formatted(sender, recipient, term));
        }
        if (message.getAppendAck().getSyncedIndex() > stored.lastIndex()) {
            throw new AssertionError("%s acknowledges entry %d before it is in its store"
                    .formatted(sender, message.getAppendAck().getSyncedIndex()));
        }
    }
}
