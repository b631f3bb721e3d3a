package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.DeletedTopic;
import io.keelson.client.PartitionDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicSetting;
import io.keelson.tools.Listing;
import java.util.List;
import java.util.stream.Collectors;

/** What {@code topic describe} prints, for people and for scripts. */
final class TopicReport {
    private TopicReport() {}

    static String text(TopicDescription topic) {
        Table partitions = new Table("PARTITION", "LEADER", "REPLICAS", "ISR", "ELIGIBLE", "PLACEMENT");
        for (PartitionDescription partition : topic.partitions()) {
            Object leader = partition.leader().isPresent() ? partition.leader().getAsInt() : "none";
            String placement = partition
                    .move()
                    .map(move -> "moving to " + Listing.ofNodes(move.to()))
                    .orElse(partition.isPinned() ? "pinned" : "");
            partitions.add(
                    partition.partition(),
                    leader,
                    partition.replicas(),
                    partition.isr(),
                    partition.eligible(),
                    placement);
        }
        Table settings = new Table("SETTING", "VALUE", "SOURCE");
        for (TopicSetting setting : topic.settings()) {
            settings.add(setting.name(), setting.value(), setting.isDefault() ? "default" : "topic");
        }
        String damage = topic.partitions().stream()
                .flatMap(partition -> partition.damage().stream())
                .map(notice -> notice + "\n\n")
                .collect(Collectors.joining());
        return "Topic " + topic.name() + ", id " + topic.id() + "\n\n" + partitions + "\n\n" + damage + settings;
    }

    /** A partition whose log is among those given has the field {@code storage}. */
    static String json(TopicDescription topic, List<StorageDescription> logs) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("name", topic.name())
                .put("id", topic.id())
                .put("mayBeStale", topic.mayBeStale());
        ArrayNode partitions = json.putArray("partitions");
        for (PartitionDescription partition : topic.partitions()) {
            ObjectNode row = partitions
                    .addObject()
                    .put("partition", partition.partition())
                    .put(
                            "leader",
                            partition.leader().isPresent() ? partition.leader().getAsInt() : null)
                    .put("leaderEpoch", partition.leaderEpoch());
            partition.replicas().forEach(row.putArray("replicas")::add);
            partition.isr().forEach(row.putArray("isr")::add);
            partition.eligible().forEach(row.putArray("eligible")::add);
            row.put("pinned", partition.isPinned());
            partition.move().ifPresent(move -> MoveReport.putSides(row.putObject("move"), move));
            partition.damage().ifPresent(notice -> row.put("damage", notice));
        }
        for (StorageDescription log : logs) {
            ((ObjectNode) partitions.get(log.topicPartition().partition())).set("storage", StorageReport.json(log));
        }
        ObjectNode settings = json.putObject("settings");
        topic.settings().forEach(setting -> settings.put(setting.name(), setting.value()));
        return Json.text(json);
    }

    static String ofDeleted(List<DeletedTopic> topics, boolean asJson) {
        Table table = new Table("TOPIC", "ID", "PARTITIONS", "DELETED");
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        for (DeletedTopic topic : topics) {
            table.add(topic.name(), topic.id(), topic.partitions(), topic.deletedAt());
            json.addObject()
                    .put("name", topic.name())
                    .put("id", topic.id())
                    .put("partitions", topic.partitions())
                    .put("deletedAt", topic.deletedAt().toString());
        }
        return asJson ? Json.text(json) : table.toString();
    }
}
