package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupProgress;
import io.keelson.client.MemberDescription;
import io.keelson.client.OffsetChange;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.tools.Amounts;
import io.keelson.tools.Listing;
import io.keelson.tools.doctor.GroupChecks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the group commands print, for people and for scripts. */
final class GroupReport {

    private GroupReport() {}

    static String text(List<GroupListing> groups) {
        Table table = new Table("GROUP", "STATE", "MEMBERS", "COORDINATOR", "CLASSIC-TYPE");
        groups.forEach(group -> table.add(
                group.groupId(), group.state(), group.memberCount(), group.coordinator(), group.classicType()));
        return table.toString();
    }

    static String json(List<GroupListing> groups) {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        groups.forEach(group -> json.add(json(group)));
        return Json.text(json);
    }

    static String text(GroupDescription group) {
        Table partitions =
                new Table("TOPIC", "PARTITION", "CURRENT-OFFSET", "LOG-END-OFFSET", "LAG", "LAG-SECONDS", "OWNER");
        for (GroupProgress progress : group.partitions()) {
            partitions.add(
                    progress.topicPartition().topic(),
                    progress.topicPartition().partition(),
                    progress.committedOffset(),
                    progress.log().map(GroupProgress.Log::endOffset),
                    progress.lag(),
                    lagSeconds(progress),
                    progress.owner().map(member -> member.instanceId().orElse(member.memberId())));
        }
        Table members = new Table("MEMBER", "INSTANCE", "CLIENT", "PARTITIONS", "STATE");
        for (MemberDescription member : group.members()) {
            members.add(
                    member.memberId(),
                    member.instanceId(),
                    member.clientId(),
                    member.partitions().size(),
                    stateOf(member, group.summary()));
        }
        GroupListing summary = group.summary();
        return "Group %s is %s, with %s. Node %d coordinates it.%s\n\n%s%s"
                .formatted(
                        UserText.quote(summary.groupId()),
                        summary.state().name().toLowerCase(Locale.ROOT),
                        Amounts.count(summary.memberCount(), "member"),
                        summary.coordinator(),
                        summary.classicType()
                                .map(type ->
                                        " It speaks Kafka's classic protocol, of type " + UserText.quote(type) + ".")
                                .orElse(""),
                        partitions,
                        group.members().isEmpty() ? "" : "\n\n" + members);
    }

    static String json(GroupDescription group) {
        ObjectNode json = json(group.summary()).put("assignor", group.assignor());
        ArrayNode members = json.putArray("members");
        for (MemberDescription member : group.members()) {
            members.addObject()
                    .put("memberId", member.memberId())
                    .put("instanceId", member.instanceId().orElse(null))
                    .put("clientId", member.clientId())
                    .put("partitionCount", member.partitions().size())
                    .put("away", member.isAway());
        }
        ArrayNode partitions = json.putArray("partitions");
        for (GroupProgress progress : group.partitions()) {
            partitions
                    .addObject()
                    .put("topic", progress.topicPartition().topic())
                    .put("partition", progress.topicPartition().partition())
                    .put("currentOffset", boxed(progress.committedOffset()))
                    .put(
                            "logStartOffset",
                            progress.log().map(GroupProgress.Log::startOffset).orElse(null))
                    .put(
                            "logEndOffset",
                            progress.log().map(GroupProgress.Log::endOffset).orElse(null))
                    .put("lag", boxed(progress.lag()))
                    .put("lagSeconds", lagSeconds(progress).orElse(null))
                    .put(
                            "retentionUsed",
                            progress.log().map(GroupProgress.Log::retentionUsed).orElse(null))
                    .put(
                            "owner",
                            progress.owner().map(MemberDescription::memberId).orElse(null))
                    .put("metadata", progress.metadata());
        }
        return Json.text(json);
    }

    static List<String> warnings(GroupDescription group) {
        List<String> warnings = new ArrayList<>();
        List<TopicPartition> overtaken = where(group, progress -> progress.overtaken() > 0);
        if (!overtaken.isEmpty()) {
            warnings.add("%s of %s were deleted before the group read them. It goes on where auto.offset.reset says."
                    .formatted(
                            Amounts.count(
                                    group.partitions().stream()
                                            .mapToLong(GroupProgress::overtaken)
                                            .sum(),
                                    "offset"),
                            Listing.of(overtaken)));
        }
        List<TopicPartition> endangered = where(
                group,
                progress -> progress.log()
                        .filter(log -> log.retentionUsed() >= GroupChecks.ENDANGERED_SHARE)
                        .isPresent());
        if (!endangered.isEmpty()) {
            warnings.add(
                    ("Retention is about to delete records of %s that the group has not read. Add consumers, or raise"
                                    + " the topic's retention.ms or retention.bytes.")
                            .formatted(Listing.of(endangered)));
        }
        List<TopicPartition> leaderless =
                where(group, progress -> progress.log().isEmpty());
        if (!leaderless.isEmpty()) {
            warnings.add("The lag in %s is unknown for want of a leader. See `keelson cluster health`."
                    .formatted(Listing.of(leaderless)));
        }
        return warnings;
    }

    static String changesAsText(List<OffsetChange> changes) {
        Table table = new Table("TOPIC", "PARTITION", "CURRENT-OFFSET", "NEW-OFFSET");
        changes.forEach(change -> table.add(
                change.topicPartition().topic(),
                change.topicPartition().partition(),
                change.oldOffset(),
                change.newOffset()));
        return table.toString();
    }

    static String changesAsJson(List<OffsetChange> changes) {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        changes.forEach(change -> json.addObject()
                .put("topic", change.topicPartition().topic())
                .put("partition", change.topicPartition().partition())
                .put("currentOffset", boxed(change.oldOffset()))
                .put("newOffset", change.newOffset()));
        return Json.text(json);
    }

    static @Nullable Long boxed(OptionalLong value) {
        return value.isPresent() ? value.getAsLong() : null;
    }

    private static ObjectNode json(GroupListing group) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("group", group.groupId())
                .put("state", group.state().name())
                .put("memberCount", group.memberCount())
                .put("coordinator", group.coordinator())
                .put("classicType", group.classicType().orElse(null));
    }

    /** Empty if only the members know what it does. */
    private static String stateOf(MemberDescription member, GroupListing group) {
        if (group.classicType().isPresent() && group.state() == GroupListing.State.REBALANCING) {
            return "rebalancing";
        }
        if (!group.classicType().orElse("consumer").equals("consumer")) {
            return "";
        }
        if (member.isAway()) {
            return "away";
        }
        return member.partitions().isEmpty() ? "idle" : "reading";
    }

    private static Optional<Long> lagSeconds(GroupProgress progress) {
        return progress.log()
                .filter(log -> progress.committedOffset().isPresent())
                .map(log -> log.unreadAge().map(Duration::toSeconds).orElse(0L));
    }

    private static List<TopicPartition> where(GroupDescription group, Predicate<GroupProgress> test) {
        return group.partitions().stream()
                .filter(test)
                .map(GroupProgress::topicPartition)
                .toList();
    }
}
