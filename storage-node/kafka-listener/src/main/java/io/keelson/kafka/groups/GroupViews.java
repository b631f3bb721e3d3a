package io.keelson.kafka.groups;

import static io.keelson.kafka.groups.Coordination.orNull;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.kafka.protocol.Operations;
import io.keelson.model.InternalTopic;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.GroupKind;
import io.keelson.proto.v1.GroupMember;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.GroupSummary;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.proto.v1.TopicPartitions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;

/** ListGroups, DescribeGroups and ConsumerGroupDescribe. A group of SDK members shows as one of type "consumer". */
final class GroupViews {
    private static final String CONSUMER = "consumer";
    private static final byte CONSUMER_MEMBER = 1;
    private static final int AWAY_EPOCH = -2;

    private GroupViews() {}

    /** Clients ask every broker, so each names only the groups that it coordinates. */
    static void list(Caller caller, ListGroupsRequestData request, Consumer<ListGroupsResponseData> reply) {
        LeaderCall.Builder call = LeaderCall.newBuilder().setListGroups(ListGroupsRequest.getDefaultInstance());
        Predicate<String> hasState = filterOf(request.statesFilter());
        Predicate<String> hasType = filterOf(request.typesFilter());
        caller.broker().coordinators().askAllHere(InternalTopic.GROUPS, call, listed -> {
            // It is the one error on which clients ask the same broker again.
            KafkaError error = listed.hasFailure() ? KafkaError.COORDINATOR_LOAD_IN_PROGRESS : KafkaError.NONE;
            reply.accept(new ListGroupsResponseData()
                    .setErrorCode(error.code())
                    .setGroups(listed.getListGroups().getGroupsList().stream()
                            .map(group -> new ListGroupsResponseData.ListedGroup()
                                    .setGroupId(group.getGroup())
                                    .setProtocolType(isAssigned(group) ? CONSUMER : group.getProtocolType())
                                    .setGroupState(stateOf(group))
                                    .setGroupType(isAssigned(group) ? CONSUMER : "classic"))
                            .filter(group -> hasState.test(group.groupState()) && hasType.test(group.groupType()))
                            .toList()));
        });
    }

    static void describe(Caller caller, DescribeGroupsRequestData request, Consumer<DescribeGroupsResponseData> reply) {
        describeEach(
                caller,
                request.groups(),
                (name, outcome) -> classicViewOf(
                                outcome, Operations.onGroup(caller, request.includeAuthorizedOperations(), name))
                        .setGroupId(name),
                groups -> reply.accept(new DescribeGroupsResponseData().setGroups(groups)));
    }

    static void describeConsumers(
            Caller caller,
            ConsumerGroupDescribeRequestData request,
            Consumer<ConsumerGroupDescribeResponseData> reply) {
        describeEach(
                caller,
                request.groupIds(),
                (name, outcome) -> consumerViewOf(
                                outcome, Operations.onGroup(caller, request.includeAuthorizedOperations(), name))
                        .setGroupId(name),
                groups -> reply.accept(new ConsumerGroupDescribeResponseData().setGroups(groups)));
    }

    private static <V> void describeEach(
            Caller caller,
            List<String> names,
            BiFunction<String, Coordination.Outcome, V> view,
            Consumer<List<V>> done) {
        InTurn.<String, V>map(
                caller.broker().loop(),
                new LinkedHashSet<>(names),
                (name, next) -> Coordination.ask(
                        caller,
                        name,
                        LeaderCall.newBuilder()
                                .setDescribeGroup(
                                        DescribeGroupRequest.newBuilder().setGroup(name)),
                        Map.of(),
                        outcome -> next.accept(view.apply(name, outcome))),
                done);
    }

    /** Unlike Kafka it shows assigned groups too, so that older tools do not take a live one for dead. */
    private static DescribeGroupsResponseData.DescribedGroup classicViewOf(
            Coordination.Outcome outcome, int operations) {
        DescribeGroupsResponseData.DescribedGroup view = new DescribeGroupsResponseData.DescribedGroup();
        if (outcome.isRefused() && !outcome.isAboutNoGroup()) {
            return view.setErrorCode(outcome.error().code());
        }
        view.setAuthorizedOperations(operations);
        if (outcome.isRefused()) {
            return view.setGroupState("Dead");
        }
        DescribeGroupResponse group = outcome.reply().getDescribeGroup();
        GroupSummary summary = group.getSummary();
        boolean isAssigned = isAssigned(summary);
        for (GroupMember member : group.getMembersList()) {
            Enrolment enrolment = member.getEnrolment();
            view.members()
                    .add(new DescribedGroupMember()
                            .setMemberId(member.getMemberId())
                            .setGroupInstanceId(orNull(enrolment.getInstanceId()))
                            .setClientId(enrolment.getClientId())
                            .setClientHost(hostOf(enrolment))
                            .setMemberMetadata(
                                    isAssigned
                                            ? ClassicPayloads.subscription(enrolment.getTopicsList())
                                            : member.getMetadata().toByteArray())
                            .setMemberAssignment(
                                    isAssigned
                                            ? ClassicPayloads.assignment(member.getOwnedList())
                                            : member.getAssignment().toByteArray()));
        }
        if (summary.getState() == GroupState.STABLE) {
            view.setProtocolData(isAssigned ? assignorOf(group) : group.getProtocol());
        }
        return view.setProtocolType(isAssigned ? CONSUMER : summary.getProtocolType())
                .setGroupState(summary.getState() == GroupState.REBALANCING ? "CompletingRebalance" : stateOf(summary));
    }

    private static ConsumerGroupDescribeResponseData.DescribedGroup consumerViewOf(
            Coordination.Outcome outcome, int operations) {
        ConsumerGroupDescribeResponseData.DescribedGroup view = new ConsumerGroupDescribeResponseData.DescribedGroup();
        if (outcome.isRefused()) {
            return view.setErrorCode(outcome.error().code()).setErrorMessage(outcome.message());
        }
        DescribeGroupResponse group = outcome.reply().getDescribeGroup();
        if (!isAssigned(group.getSummary())) {
            return view.setErrorCode(KafkaError.GROUP_ID_NOT_FOUND.code())
                    .setErrorMessage("That is a classic group. Ask with DescribeGroups.");
        }
        return view.setGroupState(stateOf(group.getSummary()))
                .setGroupEpoch(group.getEpoch())
                .setAssignmentEpoch(group.getEpoch())
                .setAssignorName(assignorOf(group))
                .setAuthorizedOperations(operations)
                .setMembers(
                        group.getMembersList().stream().map(GroupViews::viewOf).toList());
    }

    private static ConsumerGroupDescribeResponseData.Member viewOf(GroupMember member) {
        Enrolment enrolment = member.getEnrolment();
        return new ConsumerGroupDescribeResponseData.Member()
                .setMemberId(member.getMemberId())
                .setInstanceId(orNull(enrolment.getInstanceId()))
                .setRackId(orNull(enrolment.getRack()))
                .setMemberEpoch(member.getAway() ? AWAY_EPOCH : member.getMemberEpoch())
                .setClientId(enrolment.getClientId())
                .setClientHost(hostOf(enrolment))
                .setSubscribedTopicNames(enrolment.getTopicsList())
                .setSubscribedTopicRegex(enrolment.getPattern())
                .setAssignment(viewOf(member.getOwnedList()))
                .setTargetAssignment(viewOf(member.getPlannedList()))
                .setMemberType(CONSUMER_MEMBER);
    }

    private static ConsumerGroupDescribeResponseData.Assignment viewOf(List<TopicPartitions> topics) {
        return new ConsumerGroupDescribeResponseData.Assignment()
                .setTopicPartitions(topics.stream()
                        .filter(topic -> !topic.getTopic().isEmpty())
                        .map(topic -> new ConsumerGroupDescribeResponseData.TopicPartitions()
                                .setTopicId(Directory.uuidOf(TopicId.from(topic.getTopicId())))
                                .setTopicName(topic.getTopic())
                                .setPartitions(topic.getPartitionsList()))
                        .toList());
    }

    private static boolean isAssigned(GroupSummary group) {
        return group.getKind() == GroupKind.ASSIGNED;
    }

    private static String stateOf(GroupSummary group) {
        return switch (group.getState()) {
            case EMPTY -> "Empty";
            case JOINING -> "PreparingRebalance";
            case SYNCING -> "CompletingRebalance";
            case REBALANCING, UNRECOGNIZED -> "Reconciling";
            case STABLE -> "Stable";
        };
    }

    private static String assignorOf(DescribeGroupResponse group) {
        return group.getAssignor().name().toLowerCase(Locale.ROOT);
    }

    /** Kafka writes an address as Java prints it. */
    private static String hostOf(Enrolment enrolment) {
        return enrolment.getClientHost().isEmpty() ? "" : "/" + enrolment.getClientHost();
    }

    private static Predicate<String> filterOf(List<String> names) {
        Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.forEach(name -> wanted.add(name.strip()));
        return name -> wanted.isEmpty() || wanted.contains(name);
    }
}
