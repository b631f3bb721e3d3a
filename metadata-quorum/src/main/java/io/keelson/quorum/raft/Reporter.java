package io.keelson.quorum.raft;

import java.util.List;
import java.util.OptionalInt;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the listener and the state machine what has changed, at the end of a step, when Raft's state is whole. It looks
 * at that state afresh before each callback, since a callback may call back in. Runs on Raft's loop.
 */
final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
    private static final long INACTIVE = -1;

    private final RaftConfig config;
    private final Ballot ballot;
    private final RaftLog log;
    private final Replay replay;
    private final RaftListener listener;
    private boolean hasReportedClusterId;
    private OptionalInt leaderId = OptionalInt.empty();
    private long term;
    private long activeTerm = INACTIVE;
    private List<Member> voters = List.of();

    Reporter(RaftConfig config, Ballot ballot, RaftLog log, Replay replay, RaftListener listener) {
        this.config = config;
        this.ballot = ballot;
        this.log = log;
        this.replay = replay;
        this.listener = listener;
    }

    boolean hasReportedActive() {
        return activeTerm == ballot.term();
    }

    /** Makes the most urgent callback that is due, and returns whether there was one. */
    boolean reportNext(Role role) {
        boolean isActive = role instanceof Leader leader && leader.isActive();
        Voters committed = log.votersAt(log.commitIndex());
        if (activeTerm != INACTIVE && !(isActive && hasReportedActive())) {
            activeTerm = INACTIVE;
            listener.onDeactivated();
        } else if (!hasReportedClusterId && log.commitIndex() > 0) {

            hasReportedClusterId = true;
            listener.onClusterId(committed.clusterId());
        } else if (!leaderId.equals(role.leaderId()) || term != ballot.term()) {
            leaderId = role.leaderId();
            term = ballot.term();
            leaderId.ifPresent(nodeId -> LOG.info("Node {} leads the metadata quorum in term {}", nodeId, term));
            listener.onLeaderChanged(leaderId, term);
        } else if (!voters.equals(committed.members())) {
            voters = committed.members();
            LOG.info("The voters of the metadata quorum are {}", voters);
            if (!committed.seatNodeIds().equals(config.firstVoterIds())) {
                LOG.warn(
                        "controller.quorum.voters names the nodes {}, but the voters are {}. Editing"
                                + " the list changes no"
                                + " vote; `keelson quorum` does. Make the two agree.",
                        config.firstVoterIds(),
                        committed.seatNodeIds());
            }
            listener.onVotersChanged(voters);
        } else if (replay.advance()) {
            return true;
        } else if (isActive && activeTerm == INACTIVE) {
            activeTerm = term;
            listener.onActivated(term);
        } else {
            return false;
        }
        return true;
    }
}
