package io.keelson.quorum.controller;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.model.PartitionId;
import io.keelson.quorum.controller.LogReports.Report;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses leaders. It elects only nodes that this controller has heard from in its own term. */
final class Elections {
    /** How long an unclean election waits for a replica that is up but does not report, as a damaged one does not. */
    static final long REPORT_PATIENCE_MILLIS = 2000;

    private static final Logger LOG = LoggerFactory.getLogger(Elections.class);

    private final Settings nodeSettings;
    private final Sessions sessions;
    private final LogReports reports;
    private final Counter elections;
    private final Counter uncleanElections;

    Elections(Settings nodeSettings, Sessions sessions, LogReports reports, MetricRegistry metrics) {
        this.nodeSettings = nodeSettings;
        this.sessions = sessions;
        this.reports = reports;
        this.elections = metrics.counter("controller.elections");
        this.uncleanElections = metrics.counter("controller.elections.unclean");
    }

    /** Gives the partition a leader, if it has none and one can be found. */
    void fillVacancy(Decision decision, PartitionChange change) {
        if (change.hasLeader()) {
            return;
        }
        firstThatStayedUp(decision, change.candidates())
                .or(() -> bestRestarted(decision, change))
                .ifPresent(winner -> elect(change, winner));
        if (!change.hasLeader() && allowsUnclean(topicOf(decision, change))) {
            // A copy that has only begun must not win just because the whole one is restarting.
            electUncleanly(decision, change, change.home());
        }
    }

    /** Moves leadership to another member of the ISR and takes the leader out of it, if such a member is up. */
    void replace(Decision decision, PartitionChange change, int leader) {
        if (handTo(decision, change, nodeId -> nodeId != leader)) {
            change.leave(leader);
        }
    }

    /** Moves leadership to one of these nodes that is in sync and up, and says whether there was one. */
    boolean handTo(Decision decision, PartitionChange change, IntPredicate picked) {
        Optional<Candidate> successor = firstThatStayedUp(
                decision,
                change.isr().stream()
                        .filter(member -> picked.test(member.nodeId()))
                        .toList());
        successor.ifPresent(winner -> elect(change, winner));
        return successor.isPresent();
    }

    /** Returns leadership to each first replica that is in sync. */
    void restorePreferredLeaders(Decision decision) {
        decision.outcome().forEachPartition((id, state) -> restorePreferredLeader(decision, id, state));
    }

    /** Returns whether the first replica has been elected, for which it must be active, in sync and not leading. */
    boolean restorePreferredLeader(Decision decision, PartitionId id, PartitionState state) {
        int preferred = state.replicas().get(0);
        if (!state.hasLeader()
                || state.leader() == preferred
                || !state.isInSync(preferred)
                || !isActive(decision, preferred)) {
            return false;
        }
        Optional<Candidate> winner =
                firstThatStayedUp(decision, state.candidate(preferred).stream().toList());
        winner.ifPresent(candidate -> {
            PartitionChange change = new PartitionChange(id, state);
            elect(change, candidate);
            decision.add(change);
        });
        return winner.isPresent();
    }

    /** Elects the most complete of these replicas that are up, once they have had their say. */
    void electUncleanly(Decision decision, PartitionChange change, List<Integer> replicas) {
        List<NodeRegistration> up = replicas.stream()
                .flatMap(replica -> decision.node(replica).stream())
                .filter(node -> !node.fenced())
                .toList();
        List<Report> heard = reportsOf(up.stream().filter(sessions::isServing), change);
        boolean anyUnheard = up.stream().anyMatch(node -> sessions.standing(node) == Sessions.Standing.UNHEARD);
        boolean awaitsReports = heard.size() < up.size()
                && reports.waitedMillis(change.id(), change.leaderEpoch()) < REPORT_PATIENCE_MILLIS;
        if (heard.isEmpty() || anyUnheard || awaitsReports) {
            return;
        }
        Report best = Collections.max(heard, Report.BY_COMPLETENESS);
        LOG.warn(
                "Unclean election: node {} leads {}-{} from offset {}. Acknowledged records may have been lost",
                best.replica().nodeId(),
                topicOf(decision, change).name(),
                change.id().index(),
                best.endOffset());
        uncleanElections.inc();
        reports.forget(change.id());
        change.electUncleanly(best.replica());
    }

    /** A node that is drained or leaving comes last. */
    private Optional<Candidate> firstThatStayedUp(Decision decision, List<Candidate> candidates) {
        return candidates.stream()
                .filter(candidate -> serving(decision, candidate)
                        .map(Candidate::of)
                        .filter(candidate::equals)
                        .isPresent())
                .min(Comparator.comparing(candidate -> !isActive(decision, candidate.nodeId())));
    }

    private static boolean isActive(Decision decision, int nodeId) {
        return decision.node(nodeId).filter(NodeRegistration::isActive).isPresent();
    }

    /**
     * Any one candidate that has restarted may have lost records without knowing. Of two, one is whole, and a candidate
     * that is known to be lost is the one that is not.
     */
    private Optional<Candidate> bestRestarted(Decision decision, PartitionChange change) {
        List<Candidate> candidates = change.candidates();
        List<Report> intact = reportsOf(
                candidates.stream().filter(each -> !each.lost()).flatMap(each -> serving(decision, each).stream()),
                change);
        if (intact.isEmpty()) {
            return Optional.empty();
        }
        Candidate best = Collections.max(intact, Report.BY_COMPLETENESS).replica();
        long lost = candidates.stream()
                .filter(each -> each.lost() && serving(decision, each).isPresent())
                .count();
        long cleanSinceEpoch = decision.node(best.nodeId()).orElseThrow().cleanSinceEpoch();
        boolean stoppedCleanly = candidates.stream()
                .anyMatch(each -> each.nodeId() == best.nodeId() && each.nodeEpoch() >= cleanSinceEpoch);
        return intact.size() + lost >= 2 || stoppedCleanly || candidates.size() == 1
                ? Optional.of(best)
                : Optional.empty();
    }

    private List<Report> reportsOf(Stream<NodeRegistration> nodes, PartitionChange change) {
        return nodes.flatMap(node -> reports.from(node, change.id(), change.leaderEpoch()).stream())
                .toList();
    }

    private Optional<NodeRegistration> serving(Decision decision, Candidate candidate) {
        return decision.node(candidate.nodeId()).filter(sessions::isServing);
    }

    private void elect(PartitionChange change, Candidate winner) {
        elections.inc();
        reports.forget(change.id());
        change.elect(winner);
    }

    private boolean allowsUnclean(Topic topic) {
        return TopicSettings.effective(topic.settings(), nodeSettings)
                .get(TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE);
    }

    private static Topic topicOf(Decision decision, PartitionChange change) {
        return decision.committed().topic(change.id().topic()).orElseThrow();
    }
}
