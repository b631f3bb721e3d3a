package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.NodeRegistration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/**
 * Where the logs of leaderless partitions end, as their replicas have reported to this controller. A report holds only
 * for the run of the node that sent it, and for one leader epoch: under any later leader the log can change.
 */
final class LogReports {
    /** One replica's log. The greater is the more complete. */
    record Report(Candidate replica, int lastEpoch, long endOffset) {
        static final Comparator<Report> BY_COMPLETENESS =
                Comparator.comparingInt(Report::lastEpoch).thenComparingLong(Report::endOffset);
    }

    private record Vacancy(int leaderEpoch, long firstReportMillis, Map<Integer, Report> byNode) {}

    private final SortedMap<PartitionId, Vacancy> vacancies = new TreeMap<>();
    private final LongSupplier clockMillis;

    LogReports(LongSupplier clockMillis) {
        this.clockMillis = clockMillis;
    }

    void add(PartitionId id, int leaderEpoch, NodeRegistration node, EpochEnd log) {
        Vacancy vacancy = vacancy(id, leaderEpoch)
                .orElseGet(() -> new Vacancy(leaderEpoch, clockMillis.getAsLong(), new TreeMap<>()));
        vacancy.byNode().put(node.id(), new Report(Candidate.of(node), log.getEpoch(), log.getEndOffset()));
        vacancies.put(id, vacancy);
    }

    Optional<Report> from(NodeRegistration node, PartitionId id, int leaderEpoch) {
        return vacancy(id, leaderEpoch)
                .map(vacancy -> vacancy.byNode().get(node.id()))
                .filter(report -> report.replica().nodeEpoch() == node.epoch());
    }

    /** How long ago the first replica reported, or 0 if none has. */
    long waitedMillis(PartitionId id, int leaderEpoch) {
        return vacancy(id, leaderEpoch)
                .map(vacancy -> clockMillis.getAsLong() - vacancy.firstReportMillis())
                .orElse(0L);
    }

    void forget(PartitionId id) {
        vacancies.remove(id);
    }

    void forget(TopicId topic) {
        vacancies
                .subMap(new PartitionId(topic, 0), new PartitionId(topic, Integer.MAX_VALUE))
                .clear();
    }

    private Optional<Vacancy> vacancy(PartitionId id, int leaderEpoch) {
        return Optional.ofNullable(vacancies.get(id)).filter(vacancy -> vacancy.leaderEpoch() == leaderEpoch);
    }
}
