package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.FollowerDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Setting;
import io.keelson.settings.TopicSettings;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import io.keelson.tools.Listing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code topic describe --storage} adds: each leader's copy, and what holds its clean-up back. */
final class StorageReport {
    private static final int MAX_CAUSES = 20;
    private static final int COLUMNS_WITHOUT_COMPACTION = 5;
    private static final List<String> HEADINGS =
            List.of("PARTITION", "START", "END", "SIZE", "SEGMENTS", "DIRTY", "COMPACTED TO");

    private StorageReport() {}

    /** The logs are those of the partitions that have a leader. */
    static String text(TopicDescription topic, List<StorageDescription> logs) {
        List<CleanupPolicy> policy = valueOf(topic, TopicSettings.CLEANUP_POLICY);
        int columns = policy.contains(CleanupPolicy.COMPACT) ? HEADINGS.size() : COLUMNS_WITHOUT_COMPACTION;
        Table table = new Table(HEADINGS.subList(0, columns).toArray(String[]::new));
        logs.forEach(log -> table.add(cellsOf(log).subList(0, columns).toArray()));
        StringJoiner text = new StringJoiner("\n")
                .add(table.toString())
                .add("")
                .add("In all: %s in %s, counting one replica."
                        .formatted(
                                Amounts.size(logs.stream()
                                        .mapToLong(StorageDescription::sizeBytes)
                                        .sum()),
                                Amounts.count(
                                        logs.stream()
                                                .mapToLong(StorageDescription::segmentCount)
                                                .sum(),
                                        "segment")));
        if (policy.contains(CleanupPolicy.DELETE)) {
            text.add(retentionOf(topic));
        }
        List<TopicPartition> leaderless = topic.partitions().stream()
                .filter(partition -> partition.leader().isEmpty())
                .map(PartitionDescription::topicPartition)
                .toList();
        if (!leaderless.isEmpty()) {
            text.add(Listing.of(leaderless) + ": With no leader, nothing is cleaned up or counted here.");
        }
        holds(logs).forEach(text::add);
        return text.toString();
    }

    /** One line for each cause, with the partitions that it holds back. */
    static List<String> holds(List<StorageDescription> logs) {
        Map<String, List<TopicPartition>> byCause = new LinkedHashMap<>();
        for (StorageDescription log : logs) {
            log.holds()
                    .forEach(hold -> byCause.computeIfAbsent(hold, first -> new ArrayList<>())
                            .add(log.topicPartition()));
        }
        Stream<String> shown = byCause.entrySet().stream()
                .sorted(Comparator.comparingInt(hold -> -hold.getValue().size()))
                .limit(MAX_CAUSES)
                .map(hold -> Listing.of(hold.getValue()) + ": " + UserText.escape(hold.getKey()));
        String rest = "`keelson topic describe --storage --json` has " + (byCause.size() - MAX_CAUSES) + " more.";
        return Stream.concat(shown, Stream.of(rest).filter(line -> byCause.size() > MAX_CAUSES))
                .toList();
    }

    static ObjectNode json(StorageDescription log) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("startOffset", log.startOffset())
                .put("endOffset", log.endOffset())
                .put("sizeBytes", log.sizeBytes())
                .put("segments", log.segmentCount())
                .put("dirtyBytes", log.dirtyBytes())
                .put("dirtyRatio", log.dirtyRatio())
                .put("compactedEndOffset", log.compactedEndOffset())
                .put("compactionTargetOffset", log.compactionTargetOffset())
                .put(
                        "compactionProgress",
                        log.compactionProgress().isPresent()
                                ? log.compactionProgress().getAsDouble()
                                : null)
                .put("reclaimedBytes", log.reclaimedBytes());
        ArrayNode followers = json.putArray("followers");
        for (FollowerDescription follower : log.followers()) {
            followers
                    .addObject()
                    .put("node", follower.nodeId())
                    .put("inSync", follower.isInSync())
                    .put("startOffset", orNull(follower.startOffset()))
                    .put("compactedEndOffset", orNull(follower.compactedEndOffset()));
        }
        log.holds().forEach(json.putArray("holds")::add);
        return json;
    }

    private static List<Object> cellsOf(StorageDescription log) {
        String running = log.compactionProgress().isPresent()
                ? " (compacting: " + Amounts.percent(log.compactionProgress().getAsDouble()) + ")"
                : "";
        return List.of(
                log.topicPartition().partition(),
                log.startOffset(),
                log.endOffset(),
                Amounts.size(log.sizeBytes()),
                log.segmentCount(),
                Amounts.percent(log.dirtyRatio()),
                log.compactedEndOffset() + running);
    }

    private static String retentionOf(TopicDescription topic) {
        if (topic.settings().stream().noneMatch(given -> given.name().equals(TopicSettings.RETENTION_MS.name()))) {
            return "To see its retention takes the right to describe-configs.";
        }
        long millis = valueOf(topic, TopicSettings.RETENTION_MS);
        long bytes = valueOf(topic, TopicSettings.RETENTION_BYTES);
        if (millis < 0 && bytes < 0) {
            return "Retention deletes nothing: retention.ms and retention.bytes are both -1.";
        }
        StringJoiner when = new StringJoiner(", or ");
        if (millis >= 0) {
            when.add(Amounts.period(millis) + " after its last write (retention.ms)");
        }
        if (bytes >= 0) {
            when.add("once the later ones hold " + Amounts.size(bytes) + " (retention.bytes)");
        }
        return "A segment, of up to %s, is deleted %s."
                .formatted(Amounts.size(valueOf(topic, TopicSettings.SEGMENT_BYTES)), when);
    }

    private static <T> T valueOf(TopicDescription topic, Setting<T> setting) {
        return topic.settings().stream()
                .filter(given -> given.name().equals(setting.name()))
                .map(given -> setting.parse(given.value()))
                .findFirst()
                .orElseThrow(() -> new CommandFailedException(
                        "The cluster does not know the setting " + setting.name() + ". Upgrade its nodes."));
    }

    private static @Nullable Long orNull(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }
}
