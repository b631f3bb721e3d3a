package io.keelson.console.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Node;
import io.keelson.broker.Station;
import io.keelson.client.Admin;
import io.keelson.client.FollowerDescription;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupProgress;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import io.keelson.console.api.Desks;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import io.keelson.tools.WaitingLetters;
import io.keelson.tools.doctor.GroupChecks;
import io.keelson.wire.Mandate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The gauges that have to ask the partitions which this node leads, and the groups which it coordinates. It runs only
 * when someone reads them, on a thread of its own. A value that it could not find out again stands for five minutes, so
 * that a failover does not reset an alert. Thread-safe.
 */
public final class Survey {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long STALE_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long WAIT_SECONDS = 5;
    private static final List<String> GAUGES = List.of(
            "topic.size.bytes",
            "topic.segments",
            "topic.dirty.bytes",
            "topic.isr.smallest",
            "topic.cleanup.held.partitions",
            "replication.lag.records",
            "group.lag.records",
            "group.lag.millis",
            "group.retention.used.ratio");

    private final Node node;
    private final Station station;
    private final Settings settings;
    private final Desks desks;
    private final Executor thread;
    private final Counter failures;
    private final List<BiConsumer<Admin, Readings>> parts = List.of(this::surveyLogs, this::surveyGroups);
    private final Map<BiConsumer<Admin, Readings>, Readings> latest = new ConcurrentHashMap<>();
    private volatile long dueNanos = System.nanoTime();
    private CompletableFuture<Boolean> running = CompletableFuture.completedFuture(true);

    /** Each gauge's values, by their labels. */
    private static final class Readings {
        final Map<String, Map<List<String>, Double>> values = new HashMap<>();
        final long startNanos = System.nanoTime();

        void add(String gauge, double value, BinaryOperator<Double> merge, String... labels) {
            values.computeIfAbsent(gauge, first -> new LinkedHashMap<>()).merge(List.of(labels), value, merge);
        }

        long ageNanos() {
            return System.nanoTime() - startNanos;
        }
    }

    public Survey(Settings settings, Node node, Desks desks, Executor thread, MetricRegistry metrics) {
        this.settings = settings;
        this.node = node;
        this.station = node.stations().get(0);
        this.desks = desks;
        this.thread = thread;
        this.failures = metrics.counter("survey.failures");
        GAUGES.forEach(name -> metrics.registerGauge(name, () -> read(name)));
    }

    /** Waits a little for values of this moment. If that takes longer, the last ones serve. */
    void awaitFresh() {
        refresh()
                .copy()
                .completeOnTimeout(false, WAIT_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    /** JMX cannot wait, so each of its reads gets what the one before has set off. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private Map<List<String>, Double> read(String gauge) {
        refresh();
        return latest.values().stream()
                .filter(readings -> readings.ageNanos() < STALE_NANOS)
                .flatMap(readings -> Stream.ofNullable(readings.values.get(gauge)))
                .findAny()
                .orElse(Map.of());
    }

    /** However often it is asked, it works for a fifth of the time at most. */
    private synchronized CompletableFuture<Boolean> refresh() {
        if (running.isDone() && System.nanoTime() - dueNanos >= 0) {
            running = CompletableFuture.supplyAsync(this::run, thread);
        }
        return running;
    }

    private boolean run() {
        long startNanos = System.nanoTime();
        if (node.view().controllerId().isPresent() && node.recovery().isDone()) {
            parts.forEach(this::attempt);
        }
        dueNanos = startNanos + FRESH_NANOS + 5 * (System.nanoTime() - startNanos);
        return true;
    }

    private void attempt(BiConsumer<Admin, Readings> part) {
        try {
            latest.put(part, desks.use(Mandate.OF_NODE, desk -> {
                Readings readings = new Readings();
                part.accept(desk.admin(), readings);
                return readings;
            }));
        } catch (RuntimeException failure) {
            failures.inc();
            LOG.debug("A survey has failed", failure);
        }
    }

    private void surveyLogs(Admin admin, Readings readings) {
        int nodeId = settings.get(NodeSettings.NODE_ID);
        List<TopicPartition> led = new ArrayList<>();
        Set<String> compacted = new HashSet<>();
        for (Topic topic : node.view().image().topicsByName().values()) {
            IntStream.range(0, topic.partitions().size())
                    .filter(index -> topic.partitions().get(index).leader() == nodeId)
                    .forEach(index -> led.add(new TopicPartition(topic.name(), index)));
            if (TopicSettings.effective(topic.settings(), settings)
                    .get(TopicSettings.CLEANUP_POLICY)
                    .contains(CleanupPolicy.COMPACT)) {
                compacted.add(topic.name());
            }
        }
        for (StorageDescription log : admin.describeStorage(led)) {
            String topic = log.topicPartition().topic();
            readings.add("topic.size.bytes", (double) log.sizeBytes(), Double::sum, topic);
            readings.add("topic.segments", log.segmentCount(), Double::sum, topic);
            readings.add(
                    "topic.isr.smallest",
                    1.0
                            + (double) log.followers().stream()
                                    .filter(FollowerDescription::isInSync)
                                    .count(),
                    Math::min,
                    topic);
            readings.add("topic.cleanup.held.partitions", log.obstacles().isEmpty() ? 0 : 1, Double::sum, topic);
            if (compacted.contains(topic)) {
                readings.add("topic.dirty.bytes", (double) log.dirtyBytes(), Double::sum, topic);
            }
            log.followers()
                    .forEach(follower -> follower.syncedEndOffset()
                            .ifPresent(synced -> readings.add(
                                    "replication.lag.records",
                                    (double) Math.max(0, log.endOffset() - synced),
                                    Double::sum,
                                    String.valueOf(follower.nodeId()))));
        }
    }

    private void surveyGroups(Admin admin, Readings readings) {
        for (GroupDescription group : admin.describeGroups(groupsHere())) {
            for (GroupProgress progress : GroupChecks.followedBy(group).toList()) {
                String[] labels = {
                    group.summary().groupId(), progress.topicPartition().topic()
                };
                progress.lag().ifPresent(lag -> {
                    GroupProgress.Log log = progress.log().orElseThrow();
                    readings.add("group.lag.records", (double) lag, Double::sum, labels);
                    readings.add(
                            "group.lag.millis",
                            (double) log.unreadAge().orElse(Duration.ZERO).toMillis(),
                            Math::max,
                            labels);
                    readings.add("group.retention.used.ratio", log.retentionUsed(), Math::max, labels);
                });
            }
        }
    }

    private List<String> groupsHere() {
        CompletableFuture<LeaderReply> listed = new CompletableFuture<>();
        station.loop()
                .execute(() -> station.brokerFor(station.gate().own())
                        .coordinators()
                        .askAllHere(
                                InternalTopic.GROUPS,
                                LeaderCall.newBuilder().setListGroups(ListGroupsRequest.getDefaultInstance()),
                                listed::complete));
        LeaderReply reply = listed.orTimeout(WAIT_SECONDS, TimeUnit.SECONDS).join();
        if (reply.hasFailure()) {
            throw new RefusedException(Refusal.from(reply.getFailure()));
        }
        return reply.getListGroups().getGroupsList().stream()
                .map(GroupSummary::getGroup)
                .filter(id -> !id.startsWith(WaitingLetters.GROUP_PREFIX))
                .toList();
    }
}
