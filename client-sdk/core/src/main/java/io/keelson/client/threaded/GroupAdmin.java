package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import io.keelson.client.GroupDescription;
import io.keelson.client.GroupListing;
import io.keelson.client.GroupProgress;
import io.keelson.client.KeelsonException;
import io.keelson.client.MemberDescription;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.admin.TopicNames;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.GroupKind;
import io.keelson.proto.v1.GroupMember;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.proto.v1.ListGroupsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.wire.Route;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** The admin client's work on consumer groups. Runs on the caller's thread. */
final class GroupAdmin {
    private final AdminSteps steps;

    GroupAdmin(AdminSteps steps) {
        this.steps = steps;
    }

    List<GroupListing> list() {
        return steps
                .look(Route.LIST_GROUPS, ListGroupsRequest.getDefaultInstance(), ListGroupsResponse::getFailure)
                .getGroupsList()
                .stream()
                .map(GroupAdmin::listingOf)
                .toList();
    }

    DescribeGroupResponse fetch(String groupId) {
        return steps.look(
                Route.DESCRIBE_GROUP,
                DescribeGroupRequest.newBuilder().setGroup(groupId).build(),
                DescribeGroupResponse::getFailure);
    }

    GroupDescription describe(String groupId) {
        return describe(fetch(groupId), steps.topics());
    }

    List<GroupDescription> describe(Collection<String> groupIds) {
        if (groupIds.isEmpty()) {
            return List.of();
        }
        TopicNames topics = steps.topics();
        return groupIds.stream()
                .flatMap(id -> find(id).stream())
                .map(group -> describe(group, topics))
                .toList();
    }

    Optional<DescribeGroupResponse> find(String groupId) {
        try {
            return Optional.of(fetch(groupId));
        } catch (KeelsonException failure) {
            if (failure.reason() != Reason.UNKNOWN_GROUP) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    private GroupDescription describe(DescribeGroupResponse group, TopicNames topics) {
        List<MemberDescription> members =
                group.getMembersList().stream().map(GroupAdmin::memberOf).toList();
        Map<TopicPartition, MemberDescription> owners = new HashMap<>();
        members.forEach(member -> member.partitions().forEach(partition -> owners.put(partition, member)));
        Map<TopicPartition, CommittedOffset> offsets = offsetsOf(group, topics);
        SortedSet<TopicPartition> partitions = new TreeSet<>(owners.keySet());
        partitions.addAll(offsets.keySet());
        Map<TopicPartition, GroupProgress.Log> logs =
                logsOf(partitions.stream().filter(topics.led()::contains).toList(), offsets);
        List<GroupProgress> progress = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            CommittedOffset offset = offsets.get(partition);
            progress.add(new GroupProgress(
                    partition,
                    offset == null ? OptionalLong.empty() : OptionalLong.of(offset.getOffset()),
                    offset == null ? "" : offset.getMetadata(),
                    Optional.ofNullable(owners.get(partition)),
                    Optional.ofNullable(logs.get(partition))));
        }
        GroupListing summary = listingOf(group.getSummary());
        String assignor = summary.classicType().isPresent()
                ? group.getProtocol()
                : group.getAssignor().name().toLowerCase(Locale.ROOT);
        return new GroupDescription(summary, assignor, members, progress);
    }

    void delete(String groupId) {
        AdminSteps.preparing(() -> fetch(groupId));
        // It was there a moment ago, so if it is unknown now, an attempt whose answer was lost has deleted it.
        steps.change(
                Route.DELETE_GROUP,
                DeleteGroupRequest.newBuilder().setGroup(groupId).build(),
                response -> response.getFailure().getCode() == ErrorCode.UNKNOWN_GROUP
                        ? Failure.getDefaultInstance()
                        : response.getFailure());
    }

    /** Without those of topics that have been deleted. */
    static Map<TopicPartition, CommittedOffset> offsetsOf(DescribeGroupResponse group, TopicNames topics) {
        Map<TopicPartition, CommittedOffset> offsets = new TreeMap<>();
        group.getOffsetsList()
                .forEach(offset -> topics.nameOf(offset.getPartition()).ifPresent(name -> offsets.put(name, offset)));
        return offsets;
    }

    private Map<TopicPartition, GroupProgress.Log> logsOf(
            List<TopicPartition> partitions, Map<TopicPartition, CommittedOffset> offsets) {
        Map<TopicPartition, OffsetQuery> queries = new HashMap<>();
        partitions.stream()
                .filter(offsets::containsKey)
                .forEach(partition -> queries.put(
                        partition,
                        OffsetQuery.newBuilder()
                                .setUnreadFrom(
                                        requireNonNull(offsets.get(partition)).getOffset())
                                .build()));
        Map<TopicPartition, OffsetAnswer> unread = steps.offsets(queries);
        Map<TopicPartition, GroupProgress.Log> logs = new HashMap<>();
        steps.logs(partitions).forEach((partition, log) -> {
            OffsetAnswer first = unread.getOrDefault(partition, OffsetAnswer.getDefaultInstance());
            long ageMillis = first.hasTimestampMillis()
                    ? System.currentTimeMillis() - Math.max(0, first.getTimestampMillis())
                    : 0;
            logs.put(
                    partition,
                    new GroupProgress.Log(
                            log.getLogStartOffset(),
                            log.getHighWatermark(),
                            Optional.of(Duration.ofMillis(Math.max(0, ageMillis)))
                                    .filter(age -> first.hasOffset()),
                            first.getRetentionUsed()));
        });
        return logs;
    }

    private static GroupListing listingOf(GroupSummary group) {
        GroupListing.State state = switch (group.getState()) {
            case EMPTY -> GroupListing.State.EMPTY;
            case STABLE -> GroupListing.State.STABLE;
            case REBALANCING, JOINING, SYNCING, UNRECOGNIZED -> GroupListing.State.REBALANCING;
        };
        return new GroupListing(
                group.getGroup(),
                state,
                group.getMembers(),
                group.getCoordinator(),
                Optional.of(group.getProtocolType()).filter(type -> group.getKind() == GroupKind.CLASSIC));
    }

    private static MemberDescription memberOf(GroupMember member) {
        return new MemberDescription(
                member.getMemberId(),
                member.getEnrolment().getClientId(),
                Optional.of(member.getEnrolment().getInstanceId()).filter(id -> !id.isEmpty()),
                member.getOwnedList().stream()
                        .filter(topic -> !topic.getTopic().isEmpty())
                        .flatMap(topic -> topic.getPartitionsList().stream()
                                .map(index -> new TopicPartition(topic.getTopic(), index)))
                        .sorted()
                        .toList(),
                member.getAway());
    }
}
