package io.keelson.wire;

import io.grpc.MethodDescriptor;
import io.keelson.proto.peer.v1.ControlGrpc;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.CoordinationGrpc;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.ReplicationGrpc;
import io.keelson.proto.simple.v1.CommitRequest;
import io.keelson.proto.simple.v1.CommitResponse;
import io.keelson.proto.simple.v1.GetCommittedRequest;
import io.keelson.proto.simple.v1.GetCommittedResponse;
import io.keelson.proto.simple.v1.LocateRequest;
import io.keelson.proto.simple.v1.LocateResponse;
import io.keelson.proto.simple.v1.NewProducerRequest;
import io.keelson.proto.simple.v1.NewProducerResponse;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.PublishResponse;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.simple.v1.ReadResponse;
import io.keelson.proto.simple.v1.TopicsGrpc;
import io.keelson.proto.v1.AbortTransactionRequest;
import io.keelson.proto.v1.AbortTransactionResponse;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterQuotasRequest;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CheckStopRequest;
import io.keelson.proto.v1.CheckStopResponse;
import io.keelson.proto.v1.ClusterGrpc;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CompactRequest;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.DeleteGroupResponse;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.DescribeActivityRequest;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeGroupResponse;
import io.keelson.proto.v1.DescribeQuorumRequest;
import io.keelson.proto.v1.DescribeQuorumResponse;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.DescribeStorageRequest;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.DescribeTransactionResponse;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FinalizeFormatRequest;
import io.keelson.proto.v1.GroupsGrpc;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.HeartbeatResponse;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.ListAclsRequest;
import io.keelson.proto.v1.ListAclsResponse;
import io.keelson.proto.v1.ListClusterSettingsRequest;
import io.keelson.proto.v1.ListClusterSettingsResponse;
import io.keelson.proto.v1.ListDeletedTopicsRequest;
import io.keelson.proto.v1.ListDeletedTopicsResponse;
import io.keelson.proto.v1.ListGroupsRequest;
import io.keelson.proto.v1.ListGroupsResponse;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.ListQuotasRequest;
import io.keelson.proto.v1.ListQuotasResponse;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.ListTransactionsResponse;
import io.keelson.proto.v1.ListUsersRequest;
import io.keelson.proto.v1.ListUsersResponse;
import io.keelson.proto.v1.LoginRequest;
import io.keelson.proto.v1.LoginResponse;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.NewProducerIdRequest;
import io.keelson.proto.v1.NewProducerIdResponse;
import io.keelson.proto.v1.OperationsGrpc;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.RecordsGrpc;
import io.keelson.proto.v1.SecurityGrpc;
import io.keelson.proto.v1.StorageGrpc;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.TransactionsGrpc;
import io.keelson.proto.v1.TrimRequest;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.proto.v1.WatchMetadataRequest;
import io.keelson.proto.v1.WatchMetadataResponse;

/**
 * A method of one of Keelson's gRPC services. A unary method is a link that carries one message each way.
 *
 * @param <Q> what the dialling end sends
 * @param <R> what the accepting end sends
 */
public record Route<Q, R>(MethodDescriptor<Q, R> method) {
    public static final Route<ProduceRequest, ProduceResponse> PRODUCE = new Route<>(RecordsGrpc.getProduceMethod());
    public static final Route<FetchRequest, FetchResponse> FETCH = new Route<>(RecordsGrpc.getFetchMethod());
    public static final Route<ListOffsetsRequest, ListOffsetsResponse> LIST_OFFSETS =
            new Route<>(RecordsGrpc.getListOffsetsMethod());
    public static final Route<NewProducerIdRequest, NewProducerIdResponse> NEW_PRODUCER_ID =
            new Route<>(RecordsGrpc.getNewProducerIdMethod());

    public static final Route<WatchMetadataRequest, WatchMetadataResponse> WATCH_METADATA =
            new Route<>(ClusterGrpc.getWatchMetadataMethod());
    public static final Route<DescribeRequest, DescribeResponse> DESCRIBE =
            new Route<>(ClusterGrpc.getDescribeMethod());
    public static final Route<CreateTopicRequest, ChangeResponse> CREATE_TOPIC =
            new Route<>(ClusterGrpc.getCreateTopicMethod());
    public static final Route<AlterTopicRequest, ChangeResponse> ALTER_TOPIC =
            new Route<>(ClusterGrpc.getAlterTopicMethod());
    public static final Route<DeleteTopicRequest, ChangeResponse> DELETE_TOPIC =
            new Route<>(ClusterGrpc.getDeleteTopicMethod());
    public static final Route<UndeleteTopicRequest, ChangeResponse> UNDELETE_TOPIC =
            new Route<>(ClusterGrpc.getUndeleteTopicMethod());
    public static final Route<ListDeletedTopicsRequest, ListDeletedTopicsResponse> LIST_DELETED_TOPICS =
            new Route<>(ClusterGrpc.getListDeletedTopicsMethod());
    public static final Route<ElectLeaderRequest, ChangeResponse> ELECT_LEADER =
            new Route<>(ClusterGrpc.getElectLeaderMethod());

    public static final Route<MoveReplicasRequest, ChangeResponse> MOVE_REPLICAS =
            new Route<>(OperationsGrpc.getMoveReplicasMethod());
    public static final Route<BalanceRequest, BalanceResponse> BALANCE = new Route<>(OperationsGrpc.getBalanceMethod());
    public static final Route<ChangeNodeRequest, ChangeResponse> CHANGE_NODE =
            new Route<>(OperationsGrpc.getChangeNodeMethod());
    public static final Route<CheckStopRequest, CheckStopResponse> CHECK_STOP =
            new Route<>(OperationsGrpc.getCheckStopMethod());
    public static final Route<ChangeQuorumRequest, ChangeResponse> CHANGE_QUORUM =
            new Route<>(OperationsGrpc.getChangeQuorumMethod());
    public static final Route<DescribeQuorumRequest, DescribeQuorumResponse> DESCRIBE_QUORUM =
            new Route<>(OperationsGrpc.getDescribeQuorumMethod());
    public static final Route<FinalizeFormatRequest, ChangeResponse> FINALIZE_FORMAT =
            new Route<>(OperationsGrpc.getFinalizeFormatMethod());
    public static final Route<ConfigureClusterRequest, ChangeResponse> CONFIGURE_CLUSTER =
            new Route<>(OperationsGrpc.getConfigureClusterMethod());
    public static final Route<ListClusterSettingsRequest, ListClusterSettingsResponse> LIST_CLUSTER_SETTINGS =
            new Route<>(OperationsGrpc.getListClusterSettingsMethod());
    public static final Route<DescribeActivityRequest, DescribeActivityResponse> DESCRIBE_ACTIVITY =
            new Route<>(OperationsGrpc.getDescribeActivityMethod());

    public static final Route<TrimRequest, TrimResponse> TRIM = new Route<>(StorageGrpc.getTrimMethod());
    public static final Route<CompactRequest, StorageResponse> COMPACT = new Route<>(StorageGrpc.getCompactMethod());
    public static final Route<DescribeStorageRequest, StorageResponse> DESCRIBE_STORAGE =
            new Route<>(StorageGrpc.getDescribeStorageMethod());
    public static final Route<HeartbeatRequest, HeartbeatResponse> HEARTBEAT =
            new Route<>(GroupsGrpc.getHeartbeatMethod());
    public static final Route<CommitOffsetsRequest, CommitOffsetsResponse> COMMIT_OFFSETS =
            new Route<>(GroupsGrpc.getCommitOffsetsMethod());
    public static final Route<FetchOffsetsRequest, FetchOffsetsResponse> FETCH_OFFSETS =
            new Route<>(GroupsGrpc.getFetchOffsetsMethod());
    public static final Route<ListGroupsRequest, ListGroupsResponse> LIST_GROUPS =
            new Route<>(GroupsGrpc.getListGroupsMethod());
    public static final Route<DescribeGroupRequest, DescribeGroupResponse> DESCRIBE_GROUP =
            new Route<>(GroupsGrpc.getDescribeGroupMethod());
    public static final Route<DeleteGroupRequest, DeleteGroupResponse> DELETE_GROUP =
            new Route<>(GroupsGrpc.getDeleteGroupMethod());

    public static final Route<InitTransactionsRequest, InitTransactionsResponse> INIT_TRANSACTIONS =
            new Route<>(TransactionsGrpc.getInitTransactionsMethod());
    public static final Route<EndTransactionRequest, EndTransactionResponse> END_TRANSACTION =
            new Route<>(TransactionsGrpc.getEndTransactionMethod());
    public static final Route<ListTransactionsRequest, ListTransactionsResponse> LIST_TRANSACTIONS =
            new Route<>(TransactionsGrpc.getListTransactionsMethod());
    public static final Route<DescribeTransactionRequest, DescribeTransactionResponse> DESCRIBE_TRANSACTION =
            new Route<>(TransactionsGrpc.getDescribeTransactionMethod());
    public static final Route<AbortTransactionRequest, AbortTransactionResponse> ABORT_TRANSACTION =
            new Route<>(TransactionsGrpc.getAbortTransactionMethod());

    public static final Route<LoginRequest, LoginResponse> LOGIN = new Route<>(SecurityGrpc.getLoginMethod());
    public static final Route<AlterUsersRequest, ChangeResponse> ALTER_USERS =
            new Route<>(SecurityGrpc.getAlterUsersMethod());
    public static final Route<ListUsersRequest, ListUsersResponse> LIST_USERS =
            new Route<>(SecurityGrpc.getListUsersMethod());
    public static final Route<AlterAclsRequest, ChangeResponse> ALTER_ACLS =
            new Route<>(SecurityGrpc.getAlterAclsMethod());
    public static final Route<ListAclsRequest, ListAclsResponse> LIST_ACLS =
            new Route<>(SecurityGrpc.getListAclsMethod());
    public static final Route<AlterQuotasRequest, ChangeResponse> ALTER_QUOTAS =
            new Route<>(SecurityGrpc.getAlterQuotasMethod());
    public static final Route<ListQuotasRequest, ListQuotasResponse> LIST_QUOTAS =
            new Route<>(SecurityGrpc.getListQuotasMethod());

    public static final Route<PublishRequest, PublishResponse> PUBLISH = new Route<>(TopicsGrpc.getPublishMethod());
    public static final Route<ReadRequest, ReadResponse> READ = new Route<>(TopicsGrpc.getReadMethod());
    public static final Route<CommitRequest, CommitResponse> COMMIT = new Route<>(TopicsGrpc.getCommitMethod());
    public static final Route<GetCommittedRequest, GetCommittedResponse> GET_COMMITTED =
            new Route<>(TopicsGrpc.getGetCommittedMethod());
    public static final Route<LocateRequest, LocateResponse> LOCATE = new Route<>(TopicsGrpc.getLocateMethod());
    public static final Route<NewProducerRequest, NewProducerResponse> NEW_PRODUCER =
            new Route<>(TopicsGrpc.getNewProducerMethod());

    public static final Route<LeaderCall, LeaderReply> ASK_LEADER = new Route<>(CoordinationGrpc.getAskLeaderMethod());
    public static final Route<LeaderFrame, FollowerFrame> REPLICATE = new Route<>(ReplicationGrpc.getReplicateMethod());
    public static final Route<ControlMessage, ControlMessage> CONTROL = new Route<>(ControlGrpc.getConnectMethod());

    public String name() {
        return method.getFullMethodName();
    }

    public boolean isUnary() {
        return method.getType() == MethodDescriptor.MethodType.UNARY;
    }

    /** Whether the dialling end sends one message, whatever comes back. */
    public boolean hasOneRequest() {
        return method.getType().clientSendsOneMessage();
    }

    @Override
    public String toString() {
        return name();
    }
}
