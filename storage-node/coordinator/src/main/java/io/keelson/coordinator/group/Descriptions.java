package io.keelson.coordinator.group;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.ClassicEnrolment;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.GroupMember;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.ListGroupsResponse;
import java.util.Set;

/** Tells administrators of groups of either kind. */
final class Descriptions {
    private final GroupTable table;
    private final Offsets offsets;
    private final CoordinatorHost host;

    Descriptions(GroupTable table, Offsets offsets, CoordinatorHost host) {
        this.table = table;
        this.offsets = offsets;
        this.host = host;
    }

    ListGroupsResponse list() {
        return ListGroupsResponse.newBuilder()
                .addAllGroups(table.all().stream().map(this::summarize).toList())
                .build();
    }

    DescribeGroupResponse describe(String name) {
        Group group = table.named(name);
        DescribeGroupResponse.Builder description = DescribeGroupResponse.newBuilder()
                .setSummary(summarize(group))
                .setAssignor(group.assignor())
                .setEpoch(group.record().getEpoch())
                .setProtocol(group.classic.record().getProtocol());
        group.members.values().forEach(member -> description.addMembers(describe(group, member)));
        group.classic.members.values().forEach(member -> description.addMembers(describe(group.classic, member)));
        group.offsets.forEach((partition, record) -> {
            if (Offsets.isPosition(record)) {
                description.addOffsets(offsets.describe(partition, record));
            }
        });
        group.pending.keySet().forEach(pending -> description.addPending(pending.toProto()));
        return description.build();
    }

    private GroupMember.Builder describe(Group group, Member member) {
        Set<PartitionId> planned =
                group.plan == null ? member.grants().kept().all() : group.plan.getOrDefault(member.id(), Set.of());
        return GroupMember.newBuilder()
                .setMemberId(member.id())
                .setMemberEpoch(member.epoch())
                .setEnrolment(member.enrolment())
                .addAllOwned(member.grants().describe(host.topics()))
                .addAllPlanned(Grants.describe(planned, host.topics()))
                .setAway(member.isAway());
    }

    private GroupMember.Builder describe(ClassicGroup classic, ClassicMember member) {
        ClassicEnrolment enrolment = member.enrolment();
        GroupMember.Builder description = GroupMember.newBuilder()
                .setMemberId(member.id())
                .setMemberEpoch(classic.generation())
                .setAssignment(member.record().getAssignment())
                .setEnrolment(Enrolment.newBuilder()
                        .setInstanceId(enrolment.getInstanceId())
                        .setClientId(enrolment.getClientId())
                        .setClientHost(enrolment.getClientHost())
                        .setSessionTimeoutMillis(enrolment.getSessionTimeoutMillis())
                        .setRebalanceTimeoutMillis(enrolment.getRebalanceTimeoutMillis()));
        if (classic.state() == GroupState.STABLE) {
            description.setMetadata(member.metadataFor(classic.record().getProtocol()));
        }
        if (classic.state() == GroupState.STABLE && classic.hasConsumers()) {
            description.addAllOwned(Grants.describe(
                    ConsumerPayloads.assignedPartitions(description.getAssignment(), host.topics()), host.topics()));
        }
        return description;
    }

    private GroupSummary summarize(Group group) {
        return GroupSummary.newBuilder()
                .setGroup(group.name)
                .setState(group.state())
                .setMembers(group.size())
                .setCoordinator(host.nodeId())
                .setKind(group.kind())
                .setProtocolType(group.classic.record().getProtocolType())
                .build();
    }
}
