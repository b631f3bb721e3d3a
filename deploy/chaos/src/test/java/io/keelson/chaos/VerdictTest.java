package io.keelson.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.chaos.bank.Books;
import io.keelson.chaos.history.Anomaly;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.HistoryChecker;
import io.keelson.chaos.report.HtmlReport;
import io.keelson.client.TopicPartition;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VerdictTest {
    private static final TopicPartition STALLED = new TopicPartition("chaos", 0);
    private static final TopicPartition SPARED = new TopicPartition("chaos", 1);
    private static final ChaosPlan PLAN =
            new ChaosPlan(7, List.of(FaultKind.WIPE, FaultKind.PAUSE, FaultKind.ISOLATE), 5, 10, 0, false);

    private final History history = new History();
    private final Activity activity = new Activity();

    @Test
    void aStallOfOnePartitionIsChargedToTheFaultThatItFollowed() {
        for (long millis = 0; millis <= 9000; millis += 10) {
            activity.committed(SPARED, millis, 1);
            if (millis <= 1000 || millis >= 3000) {
                activity.committed(STALLED, millis, 1);
            }
        }
        activity.finish(9000);

        Verdict verdict = verdictOf(fault(FaultKind.PAUSE, 1000, ""), fault(FaultKind.WIPE, 5000, ""));

        assertThat(verdict.tallies())
                .containsExactly(
                        new Verdict.Tally(FaultKind.PAUSE, 1, 2000, 2000),
                        new Verdict.Tally(FaultKind.ISOLATE, 0, 0, 0),
                        new Verdict.Tally(FaultKind.WIPE, 1, 0, 0));
    }

    @Test
    void aStallThatNeverEndsLastsUntilTheWritersStop() {
        activity.committed(STALLED, 1000, 1);
        activity.finish(61_000);

        assertThat(verdictOf(fault(FaultKind.PAUSE, 1000, "")).stallMillis(0)).isEqualTo(60_000);
    }

    @Test
    void theReportShowsAnomaliesAndEscapesAllText() {
        history.report(Anomaly.Kind.STUCK, "<script>alert('&')</script>");

        String page = HtmlReport.of(verdictOf(fault(FaultKind.WIPE, 0, "</title><img src=\"x\">")));

        assertThat(page)
                .contains("Anomalies found: 1 stuck.", "&lt;script&gt;alert(&#39;&amp;&#39;)", "&lt;img src=&quot;x")
                .doesNotContain("<script", "<img", "NaN", "Infinity", "http:", "https:");
    }

    @Test
    void theCommandRepeatsThePlan() {
        assertThat(PLAN.command())
                .isEqualTo("keelson chaos --seed 7 --duration 10 --nodes 5 --faults pause,isolate,wipe");
    }

    @Test
    void aSeedGivesEachFaultOneTurnARoundInTheSameOrder() {
        ChaosPlan plan = new ChaosPlan(7, List.of(FaultKind.values()), 3, 0, 2, false);
        Iterator<FaultKind> schedule = plan.schedule();

        List<FaultKind> first = roundOf(schedule);

        assertThat(first).containsExactlyInAnyOrder(FaultKind.values()).isEqualTo(roundOf(plan.schedule()));
        assertThat(roundOf(schedule))
                .containsExactlyInAnyOrder(FaultKind.values())
                .isNotEqualTo(first);
    }

    private static List<FaultKind> roundOf(Iterator<FaultKind> schedule) {
        return Stream.generate(schedule::next).limit(FaultKind.values().length).toList();
    }

    private static Fault fault(FaultKind kind, long startMillis, String description) {
        return new Fault(kind, description, List.of(1), startMillis, startMillis + 500);
    }

    private Verdict verdictOf(Fault... faults) {
        return new Verdict(
                PLAN,
                HistoryChecker.check(history),
                history,
                new Books(history),
                List.of(faults),
                activity,
                Cleanups.NONE);
    }
}
