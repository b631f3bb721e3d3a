package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Api;
import java.util.List;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;

/** The APIs of groups and their offsets. */
public final class GroupApis {
    public static final List<Api<?, ?>> ALL = List.of(
            new Api<>(8, 2, 9, 8, OffsetCommitRequestData::new, Commits::commit),
            new Api<>(9, 1, 9, 6, OffsetFetchRequestData::new, OffsetFetches::fetch),
            new Api<>(11, 0, 9, 6, JoinGroupRequestData::new, ClassicMembership::join),
            new Api<>(12, 0, 4, 4, HeartbeatRequestData::new, ClassicMembership::heartbeat),
            new Api<>(13, 0, 5, 4, LeaveGroupRequestData::new, ClassicMembership::leave),
            new Api<>(14, 0, 5, 4, SyncGroupRequestData::new, ClassicMembership::sync),
            new Api<>(15, 0, 5, 5, DescribeGroupsRequestData::new, GroupViews::describe),
            new Api<>(16, 0, 5, 3, ListGroupsRequestData::new, GroupViews::list),
            new Api<>(28, 0, 5, 3, TxnOffsetCommitRequestData::new, Commits::commitInTransaction),
            new Api<>(42, 0, 2, 2, DeleteGroupsRequestData::new, Deletions::deleteGroups),
            new Api<>(47, 0, 0, Api.NEVER_FLEXIBLE, OffsetDeleteRequestData::new, Deletions::deleteOffsets),
            new Api<>(68, 0, 1, 0, ConsumerGroupHeartbeatRequestData::new, ConsumerMembership::heartbeat),
            new Api<>(69, 0, 1, 0, ConsumerGroupDescribeRequestData::new, GroupViews::describeConsumers));

    private GroupApis() {}
}
