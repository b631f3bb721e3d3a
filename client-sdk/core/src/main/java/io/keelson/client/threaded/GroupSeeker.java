package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import io.keelson.client.GroupSeek;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetChange;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.admin.TopicNames;
import io.keelson.model.UserText;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** One move of a group's offsets: it finds them all, and then commits them all or none. Runs on the caller's thread. */
final class GroupSeeker {
    private final AdminSteps steps;
    private final GroupAdmin groups;
    private final GroupSeek seek;

    GroupSeeker(AdminSteps steps, GroupAdmin groups, GroupSeek seek) {
        this.steps = steps;
        this.groups = groups;
        this.seek = seek;
    }

    List<OffsetChange> run() {
        TopicNames topics = AdminSteps.preparing(steps::topics);
        List<OffsetChange> changes = AdminSteps.preparing(() -> plan(topics));
        CommitOffsetsRequest.Builder commit =
                CommitOffsetsRequest.newBuilder().setGroup(seek.groupId()).setDryRun(seek.isDryRun());
        changes.forEach(change -> commit.addOffsetsBuilder()
                .setPartition(topics.refOf(change.topicPartition()))
                .setOffset(change.newOffset()));
        steps.change(Route.COMMIT_OFFSETS, commit.build(), CommitOffsetsResponse::getFailure);
        return changes;
    }

    private List<OffsetChange> plan(TopicNames topics) {
        Map<TopicPartition, CommittedOffset> committed = GroupAdmin.offsetsOf(describeGroup(), topics);
        Set<TopicPartition> partitions =
                new TreeSet<>(seek.partitions().isEmpty() ? committed.keySet() : seek.partitions());
        if (partitions.isEmpty()) {
            throw new KeelsonException(
                    Reason.INVALID_REQUEST,
                    "Group " + UserText.quote(seek.groupId()) + " has no offsets. Name the topic to move it in.");
        }
        Map<TopicPartition, OffsetAnswer> atTime = seek.target() == GroupSeek.Target.TIME
                ? ask(partitions, OffsetQuery.newBuilder().setTimestampMillis(seek.value()))
                : Map.of();
        Map<TopicPartition, OffsetAnswer> ends =
                ask(partitions, OffsetQuery.newBuilder().setBound(OffsetQuery.Bound.LATEST));
        List<OffsetChange> changes = new ArrayList<>();
        steps.logs(partitions).forEach((partition, log) -> {
            OffsetAnswer end = requireNonNull(ends.get(partition));
            long offset = switch (seek.target()) {
                case EARLIEST -> log.getLogStartOffset();
                case OFFSET -> requireInLog(partition, log);
                case LATEST, TIME ->
                    Optional.ofNullable(atTime.get(partition))
                            .filter(OffsetAnswer::hasOffset)
                            .orElse(end)
                            .getOffset();
            };
            CommittedOffset old = committed.get(partition);
            changes.add(new OffsetChange(
                    partition, old == null ? OptionalLong.empty() : OptionalLong.of(old.getOffset()), offset));
        });
        return List.copyOf(changes);
    }

    /** With partitions named, a group may be placed before it first runs. */
    private DescribeGroupResponse describeGroup() {
        try {
            return groups.fetch(seek.groupId());
        } catch (KeelsonException failure) {
            if (failure.reason() != Reason.UNKNOWN_GROUP || seek.partitions().isEmpty()) {
                throw failure;
            }
            return DescribeGroupResponse.getDefaultInstance();
        }
    }

    private Map<TopicPartition, OffsetAnswer> ask(Set<TopicPartition> partitions, OffsetQuery.Builder query) {
        OffsetQuery stable = query.setIsolation(Isolation.READ_COMMITTED).build();
        return steps.offsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> stable)));
    }

    private long requireInLog(TopicPartition partition, PartitionStorage log) {
        if (seek.value() < log.getLogStartOffset() || seek.value() > log.getHighWatermark()) {
            throw new KeelsonException(
                    Reason.OFFSET_OUT_OF_RANGE,
                    "%s has no offset %s, so nothing was moved. Give one from %s to %s, or move it by itself."
                            .formatted(partition, seek.value(), log.getLogStartOffset(), log.getHighWatermark()));
        }
        return seek.value();
    }
}
