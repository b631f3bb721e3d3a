package io.keelson.quorum.session;

import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.quorum.mesh.Mesh;
import io.keelson.quorum.mesh.Reachability;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Who leads and who votes, and whether this node can reach them. Runs on the control loop. */
public final class QuorumContact {
    private final Mesh mesh;
    private List<Integer> voters;
    private OptionalInt leader = OptionalInt.empty();

    public QuorumContact(Mesh mesh, List<Integer> firstVoters) {
        this.mesh = mesh;
        this.voters = firstVoters.stream().sorted().toList();
    }

    public void setLeader(OptionalInt leaderId) {
        leader = leaderId;
    }

    public void setVoters(List<Integer> voterIds) {
        voters = List.copyOf(voterIds);
    }

    public List<Integer> voters() {
        return voters;
    }

    /** Raft's leader, in reach or not. */
    public OptionalInt leader() {
        return leader;
    }

    /** Raft's leader, unless it is out of reach or has certainly lost its majority. */
    public OptionalInt controller() {
        return leader.isPresent() && isUp(leader.getAsInt()) && !isQuorumDead() ? leader : OptionalInt.empty();
    }

    /** Whether so many voters refuse connections that the rest are no majority. */
    boolean isQuorumDead() {
        return !isMajority(voter -> mesh.reachability(voter) != Reachability.REFUSED);
    }

    boolean hearsMajority() {
        return isMajority(this::isUp);
    }

    /** Sends to Raft's leader. False if the message has certainly not left this node. */
    boolean send(ControlMessage.Builder message) {
        return leader.isPresent() && mesh.send(leader.getAsInt(), message.build());
    }

    /** Why no controller answers, and the remedy. */
    String explainSilence() {
        List<Integer> down = voters.stream().filter(voter -> !isUp(voter)).toList();
        if (down.isEmpty()) {
            return "No controller has answered, though the voters (" + nodes(voters) + ") are up. Try again shortly.";
        }
        return "There is no quorum: of the voters (" + nodes(voters) + "), " + nodes(down)
                + (down.size() == 1
                        ? " is down or out of reach. Bring it back."
                        : " are down or out of reach. Bring them back.");
    }

    boolean isUp(int nodeId) {
        return mesh.reachability(nodeId) == Reachability.UP;
    }

    private boolean isMajority(Predicate<Integer> counts) {
        return voters.stream().filter(counts).count() > voters.size() / 2;
    }

    private static String nodes(List<Integer> ids) {
        return ids.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(", ", ids.size() == 1 ? "node " : "nodes ", ""));
    }
}
