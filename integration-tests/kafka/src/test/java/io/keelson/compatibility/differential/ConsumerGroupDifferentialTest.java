package io.keelson.compatibility.differential;

import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;

/** ConsumerGroupHeartbeat and ConsumerGroupDescribe. */
class ConsumerGroupDifferentialTest {
    private static final String EPOCHS = "Member epochs rise between heartbeats";

    @Scenario
    void aMemberJoinsCommitsAndLeaves(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        ConsumerGroupHeartbeatResponseData joined =
                node.compare("join", group.consumerJoin("a").setRackId("east"), 1);
        int epoch = joined.memberEpoch();

        node.compare("acknowledge", acknowledging(group, joined), 1);
        node.compare("stay", group.consumerBeat("a", epoch), 1);
        node.compare("describe", group.describeConsumers().setIncludeAuthorizedOperations(true), 1);
        node.compare("describe v0", group.describeConsumers(), 0);
        group.compareListing(side, node, new ListGroupsRequestData().setTypesFilter(List.of("Consumer")), 5);
        node.compare("describe as classic", group.describe(), 5);
        side.differs("DescribeGroups shows a group of type `consumer` too", "*");

        node.compare("commit", group.commitAs("a", epoch), 9);
        node.compare("commit from the future", group.commitAs("a", epoch + 10), 9);
        node.compare("commit of a stranger", group.commitAs("b", epoch), 9);
        node.compare("commit of no member", group.commit(0, 1, ""), 9);
        node.compare("fetch", fetchAs(group, "a", epoch), 9);
        node.compare("fetch from the future", fetchAs(group, "a", epoch + 10), 9);
        node.compare("fetch of a stranger", fetchAs(group, "b", epoch), 9);
        node.compare("delete", group.delete(), 2);
        node.compare("delete offsets", group.deleteOffsets(0), 0);
        node.compare("a heartbeat from the future", group.consumerBeat("a", epoch + 10), 1);
        node.compare("a stranger's heartbeat", group.consumerBeat("b", epoch), 1);
        node.compare("a stranger leaves", group.consumerBeat("b", -1), 1);

        node.compare("leave", group.consumerBeat("a", -1), 1);
        group.compareListing(side, node, new ListGroupsRequestData(), 5);
        node.compare("commit when empty", group.commit(0, 1, ""), 9);
        node.compare("delete when empty", group.delete(), 2);
        node.compare("describe when gone", group.describeConsumers(), 1);
        node.compare("a heartbeat when gone", group.consumerBeat("a", epoch), 1);
        side.differs("A member whose group no longer exists gets UNKNOWN_MEMBER_ID", "errorCode");
    }

    @Scenario
    void aPartitionMovesOnceItsOwnerHasGivenItUp(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        ConsumerGroupHeartbeatResponseData a = node.ask(group.consumerJoin("a"), 1);
        node.ask(acknowledging(group, a), 1);

        ConsumerGroupHeartbeatResponseData b = node.compare("b joins", group.consumerJoin("b"), 1);
        side.differs("A member that has partitions to get or give up is asked for a heartbeat", "heartbeatIntervalMs");
        a = node.ask(group.consumerBeat("a", a.memberEpoch()), 1);
        side.compare("a is to keep", sizeOf(a));
        node.ask(group.consumerBeat("a", a.memberEpoch()), 1);
        group.compareListing(side, node, new ListGroupsRequestData(), 5);
        side.compare("b has meanwhile", sizeOf(node.ask(group.consumerBeat("b", b.memberEpoch()), 1)));

        node.compare("a gives one up", acknowledging(group, a), 1);
        side.differs(EPOCHS, "memberEpoch");
        side.compare("b gets", sizeOf(node.ask(group.consumerBeat("b", b.memberEpoch()), 1)));
        group.compareListing(side, node, new ListGroupsRequestData(), 5);
    }

    @Scenario
    void aStaticMemberWaitsForItsPredecessorToLeave(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        ConsumerGroupHeartbeatResponseData a =
                node.compare("a joins", group.consumerJoin("a").setInstanceId("host"), 1);

        node.compare("b is early", group.consumerJoin("b").setInstanceId("host"), 1);
        node.compare("a closes", group.consumerBeat("a", -2).setInstanceId("host"), 1);
        node.compare("describe", group.describeConsumers(), 1);
        side.differs("A group stays Stable while a static member is away", "groupState");
        node.compare("b joins", group.consumerJoin("b").setInstanceId("host"), 1);
        side.differs(EPOCHS, "memberEpoch");
        node.compare("a is back", group.consumerBeat("a", a.memberEpoch()).setInstanceId("host"), 1);
        node.compare("b leaves for good", group.consumerBeat("b", -1).setInstanceId("host"), 1);
    }

    @Scenario
    void aLiveGroupDoesNotChangeItsKind(Side side) {
        GroupRequests classic = GroupRequests.on(side);
        Connection node = side.groupCoordinator(classic.group());
        node.ask(classic.join(""), 3);
        node.compare("a consumer joins a classic group", classic.consumerJoin("a"), 1);
        side.differs("A live group cannot change its `group.protocol`", "*");

        GroupRequests modern = classic.about(side.name("modern"));
        node = side.groupCoordinator(modern.group());
        node.ask(modern.consumerJoin("a"), 1);
        node.compare("a classic member joins consumers", modern.join(""), 3);
        side.differs("A live group cannot change its `group.protocol`", "*");
    }

    @Scenario
    void wrongHeartbeatsAreRefused(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());

        node.compare("no member id", group.consumerJoin(""), 1);
        node.compare("no group id", group.about("").consumerJoin("a"), 1);
        node.compare("an empty instance", group.consumerJoin("a").setInstanceId(""), 1);
        node.compare("an empty rack", group.consumerJoin("a").setRackId(""), 1);
        node.compare("no timeout", group.consumerJoin("a").setRebalanceTimeoutMs(-1), 1);
        node.compare("no subscription", group.consumerJoin("a").setSubscribedTopicNames(null), 1);
        node.compare("no partitions", group.consumerJoin("a").setTopicPartitions(null), 1);
        node.compare("an unknown assignor", group.consumerJoin("a").setServerAssignor("fair"), 1);
        node.compare("a broken pattern", group.consumerJoin("a").setSubscribedTopicRegex("("), 1);
        node.compare("epoch -2 with no instance", group.consumerBeat("a", -2), 1);
        node.compare("epoch -3", group.consumerBeat("a", -3), 1);
        node.compare("describe an empty id", group.about("").describeConsumers(), 1);
        side.otherThan(node).compare("elsewhere", group.consumerJoin("a"), 1);
        side.otherThan(node).compare("describe elsewhere", group.describeConsumers(), 1);
        node.compare("no member id in v0", group.consumerJoin(""), 0);
    }

    private static ConsumerGroupHeartbeatRequestData acknowledging(
            GroupRequests group, ConsumerGroupHeartbeatResponseData told) {
        return group.consumerBeat(told.memberId(), told.memberEpoch())
                .setTopicPartitions(told.assignment().topicPartitions().stream()
                        .map(topic -> new ConsumerGroupHeartbeatRequestData.TopicPartitions()
                                .setTopicId(topic.topicId())
                                .setPartitions(topic.partitions()))
                        .toList());
    }

    private static int sizeOf(ConsumerGroupHeartbeatResponseData told) {
        return told.assignment() == null
                ? -1
                : told.assignment().topicPartitions().stream()
                        .mapToInt(topic -> topic.partitions().size())
                        .sum();
    }

    private static OffsetFetchRequestData fetchAs(GroupRequests group, String memberId, int epoch) {
        OffsetFetchRequestData fetch = group.fetch(9, 0);
        fetch.groups().get(0).setMemberId(memberId).setMemberEpoch(epoch);
        return fetch;
    }
}
