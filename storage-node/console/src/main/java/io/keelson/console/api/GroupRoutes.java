package io.keelson.console.api;

import io.keelson.client.ChangeResult;
import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupProgress;
import io.keelson.client.GroupSeek;
import io.keelson.client.MemberDescription;
import io.keelson.client.OffsetChange;
import io.keelson.client.PartitionDescription;
import io.keelson.console.http.Request;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The routes about consumer groups. */
final class GroupRoutes {
    record Detail(GroupListing summary, List<Member> members, List<Progress> partitions) {}

    record Member(String memberId, String clientId, Optional<String> instanceId, int partitions, boolean away) {}

    record Progress(
            String topic,
            int partition,
            OptionalLong offset,
            Optional<GroupProgress.Log> log,
            OptionalLong lag,
            Optional<String> owner) {}

    /**
     * {@code value} is the offset, or the time in milliseconds. With no topic it covers wherever the group has an
     * offset.
     */
    record Move(
            @Nullable String group,
            GroupSeek.@Nullable Target to,
            @Nullable Long value,
            @Nullable String topic,
            @Nullable Boolean preview) {}

    record Deletion(@Nullable String group) {}

    private GroupRoutes() {}

    static Detail describe(Desk desk, Request request) {
        GroupDescription group = desk.admin().describeGroup(request.parameter("group"));
        return new Detail(
                group.summary(),
                group.members().stream()
                        .map(each -> new Member(
                                each.memberId(),
                                each.clientId(),
                                each.instanceId(),
                                each.partitions().size(),
                                each.isAway()))
                        .toList(),
                group.partitions().stream()
                        .map(each -> new Progress(
                                each.topicPartition().topic(),
                                each.topicPartition().partition(),
                                each.committedOffset(),
                                each.log(),
                                each.lag(),
                                each.owner().map(MemberDescription::memberId)))
                        .toList());
    }

    static List<OffsetChange> seek(Desk desk, Request request) {
        Move asked = Json.read(request, Move.class);
        String group = Json.required(asked.group, "group");
        GroupSeek seek = switch (Json.required(asked.to, "to")) {
            case EARLIEST -> GroupSeek.toEarliest(group);
            case LATEST -> GroupSeek.toLatest(group);
            case OFFSET -> GroupSeek.toOffset(group, Json.required(asked.value, "value"));
            case TIME -> GroupSeek.toTime(group, Instant.ofEpochMilli(Json.required(asked.value, "value")));
        };
        if (asked.topic != null) {
            seek = seek.in(desk.admin().describeTopic(asked.topic).partitions().stream()
                    .map(PartitionDescription::topicPartition)
                    .toList());
        }
        return desk.admin().seekGroup(Json.required(asked.preview, "preview") ? seek.dryRun() : seek);
    }

    static ChangeResult delete(Desk desk, Request request) {
        desk.admin().deleteGroup(Json.required(Json.read(request, Deletion.class).group, "group"));
        return new ChangeResult(List.of());
    }
}
