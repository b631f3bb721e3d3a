package io.keelson.compatibility.differential;

import java.util.List;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;

/** JoinGroup, SyncGroup, Heartbeat and LeaveGroup, and what the tools see of such a group. */
class ClassicGroupDifferentialTest {
    @Scenario
    void aMemberOfEachVersionJoinsSyncsStaysAndLeaves(Side side) {
        GroupRequests first = GroupRequests.on(side);
        for (int version = 0; version <= 9; version++) {
            GroupRequests group = first.about(side.name("v" + version));
            Connection node = side.groupCoordinator(group.group());
            int upToFive = Math.min(version, 5);
            JoinGroupResponseData member = node.compare("join v" + version, group.join(""), version);
            if (version >= 4) {
                member = node.compare("join with the id v" + version, group.join(member.memberId()), version);
            }
            // Kafka answers a group's first join before its tools can see the group.
            node.<DescribeGroupsResponseData>compareWhen(
                    "describe while syncing v" + version,
                    group.describe(),
                    upToFive,
                    reply -> !reply.groups().get(0).members().isEmpty());
            node.compare("sync v" + version, group.sync(member), upToFive);
            node.compare("heartbeat v" + version, group.heartbeat(member), Math.min(version, 4));
            node.compare(
                    "describe v" + version, group.describe().setIncludeAuthorizedOperations(version > 3), upToFive);
            group.compareListing(side, node, new ListGroupsRequestData(), upToFive);
            node.compare("leave v" + version, group.leave(member.memberId(), upToFive), upToFive);
            node.compare("leave again v" + version, group.leave(member.memberId(), upToFive), upToFive);
            node.compare("describe when empty v" + version, group.describe(), upToFive);
            node.compare("the next generation v" + version, group.join(""), 3);
        }
    }

    @Scenario
    void aSecondMemberTakesTheGroupThroughEachState(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection a = side.groupCoordinator(group.group());
        Connection b = side.node(a.node());
        JoinGroupResponseData leader = a.compare("a joins", group.join("", "range", "sticky"), 3);
        a.ask(group.sync(leader), 5);
        JoinGroupResponseData invited = b.compare("b asks", group.join("", "sticky"), 9);
        Connection.Pending<JoinGroupResponseData> joining = b.start(group.join(invited.memberId(), "sticky"), 9);

        a.<HeartbeatResponseData>compareWhen("a is told", group.heartbeat(leader), 4, reply -> reply.errorCode() != 0);
        a.compare("describe while joining", group.describe(), 5);
        a.compare("sync while joining", group.sync(leader), 5);
        a.compare("commit while joining", group.commitAs(leader.memberId(), 1), 9);
        JoinGroupResponseData next = a.compare("a joins again", group.join(leader.memberId(), "range", "sticky"), 9);
        JoinGroupResponseData follower = joining.compare("b joins");

        a.compare("heartbeat while syncing", group.heartbeat(next), 4);
        a.compare("commit while syncing", group.commitAs(leader.memberId(), 2), 9);
        a.compare("a repeats its join", group.join(leader.memberId(), "range", "sticky"), 9);
        Connection.Pending<SyncGroupResponseData> syncing = b.start(group.sync(follower), 5);
        a.compare("a syncs", group.sync(next), 5);
        syncing.compare("b syncs");

        b.compare("b repeats its join", group.join(follower.memberId(), "sticky"), 9);
        a.compare("an old heartbeat", group.heartbeat(leader), 4);
        a.compare("an old sync", group.sync(leader), 5);
        a.compare("an old commit", group.commitAs(leader.memberId(), 1), 9);
        a.compare("a commit of no member", group.commit(0, 1, ""), 9);
        a.compare("a sync for another protocol", group.sync(next).setProtocolName("range"), 5);
        a.compare("a sync for another type", group.sync(next).setProtocolType("connect"), 5);
        a.compare("a join with no common protocol", group.join("", "range"), 9);
        a.compare("a join of another type", group.join("", "sticky").setProtocolType("connect"), 9);
        a.compare("delete", group.delete(), 2);
        a.compare("delete offsets", group.deleteOffsets(0), 0);
        a.compare("describe as consumers", group.describeConsumers(), 1);
        group.compareListing(side, a, new ListGroupsRequestData().setStatesFilter(List.of("stable")), 4);
        group.compareListing(side, a, new ListGroupsRequestData().setTypesFilter(List.of("consumer")), 5);
    }

    @Scenario
    void aStaticMemberIsReplacedAndFenced(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        JoinGroupRequestData start = group.join("").setGroupInstanceId("host-1");
        JoinGroupResponseData first = node.compare("join", start, 9);
        node.ask(group.sync(first).setGroupInstanceId("host-1"), 5);

        node.compare("restart v9", start, 9);
        JoinGroupRequestData moved = new GroupRequests(group.group(), "other").join("");
        node.compare("restart with another subscription", moved.setGroupInstanceId("host-1"), 9);
        JoinGroupResponseData last = node.compare("restart v5", start, 5);
        node.compare("its sync", group.sync(last).setAssignments(List.of()).setGroupInstanceId("host-1"), 5);
        node.compare("describe", group.describe(), 5);
        for (String instance : List.of("host-1", "host-2")) {
            String as = " as " + instance;
            node.compare("old join" + as, group.join(first.memberId()).setGroupInstanceId(instance), 9);
            node.compare("old sync" + as, group.sync(first).setGroupInstanceId(instance), 5);
            node.compare("old heartbeat" + as, group.heartbeat(first).setGroupInstanceId(instance), 4);
            node.compare("old commit" + as, group.commitAs(first.memberId(), 1).setGroupInstanceId(instance), 9);
        }
        node.compare("a heartbeat with no instance", group.heartbeat(last), 4);
        node.compare(
                "leave",
                new LeaveGroupRequestData()
                        .setGroupId(group.group())
                        .setMembers(List.of(
                                leaving(first.memberId(), "host-1"),
                                leaving("", "host-2"),
                                leaving("", null),
                                leaving("", "host-1"))),
                5);
        node.compare("describe when empty", group.describe(), 5);
    }

    @Scenario
    void wrongRequestsAreRefused(Side side) {
        GroupRequests group = GroupRequests.on(side);
        Connection node = side.groupCoordinator(group.group());
        JoinGroupResponseData stranger = new JoinGroupResponseData().setMemberId("stranger");
        JoinGroupRequestData offersNothing = group.join("");
        offersNothing.protocols().clear();

        compareEach(node, "with no group", group, stranger);
        compareEach(node, "with an empty id", group.about(""), stranger);
        compareEach(side.otherThan(node), "elsewhere", group, stranger);
        node.compare("a short session", group.join("").setSessionTimeoutMs(10), 9);
        node.compare("a long session", group.join("").setSessionTimeoutMs(Integer.MAX_VALUE), 5);
        node.compare("no type", group.join("").setProtocolType(""), 9);
        node.compare("no protocols", offersNothing, 9);
        node.ask(group.join(""), 3);
        compareEach(node, "of a stranger", group, stranger);
    }

    private static void compareEach(Connection node, String how, GroupRequests group, JoinGroupResponseData member) {
        node.compare("join " + how, group.join(member.memberId()), 9);
        node.compare("sync " + how, group.sync(member), 5);
        node.compare("heartbeat " + how, group.heartbeat(member), 4);
        node.compare("leave " + how, group.leave(member.memberId(), 5), 5);
        node.compare("leave v0 " + how, group.leave(member.memberId(), 0), 0);
    }

    private static LeaveGroupRequestData.MemberIdentity leaving(String memberId, String instanceId) {
        return new LeaveGroupRequestData.MemberIdentity().setMemberId(memberId).setGroupInstanceId(instanceId);
    }
}
