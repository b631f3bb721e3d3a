package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.ClusterCalls;
import io.keelson.broker.Station;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.NewProducerIdResponse;
import io.keelson.quorum.image.Topic;
import io.keelson.server.api.simple.SimpleApi;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import io.keelson.wire.SingleCall;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The routes of the client listener. */
public final class ClientApi {
    /** The most topics that one request may name. */
    static final int MAX_TOPICS = 10_000;

    private final List<Reception> receptions;

    private ClientApi(List<Station> stations, ListenerAddress.Name listener) {
        this.receptions = stations.stream()
                .map(station -> new Reception(station, listener))
                .toList();
    }

    public static List<Endpoint<?, ?>> endpoints(List<Station> stations) {
        ClientApi api = new ClientApi(stations, ListenerAddress.Name.CLIENT);
        List<Endpoint<?, ?>> login = List.of(Reception.endpoint(api.receptions, Route.LOGIN, LoginSession::new));
        return Stream.of(login, api.ofTheData(), api.ofTheCluster(), SimpleApi.endpoints(api.receptions))
                .flatMap(List::stream)
                .toList();
    }

    /** What the peer port serves to the consoles of other nodes. */
    public static List<Endpoint<?, ?>> forConsoles(List<Station> stations) {
        ClientApi api = new ClientApi(stations, ListenerAddress.Name.PEER);
        return Stream.concat(api.ofTheData().stream(), api.ofTheCluster().stream())
                .toList();
    }

    private List<Endpoint<?, ?>> ofTheData() {
        return List.of(
                unary(
                        Route.ALTER_USERS,
                        (broker, request, reply) -> broker.security().alterUsers(request, reply)),
                unary(
                        Route.ALTER_ACLS,
                        (broker, request, reply) -> broker.security().alterAcls(request, reply)),
                unary(
                        Route.ALTER_QUOTAS,
                        (broker, request, reply) -> broker.security().alterQuotas(request, reply)),
                unary(Route.LIST_USERS, SecurityRequests::listUsers),
                unary(Route.LIST_ACLS, SecurityRequests::listAcls),
                unary(Route.LIST_QUOTAS, SecurityRequests::listQuotas),
                stream(Route.PRODUCE, ProduceSession::new),
                stream(Route.FETCH, FetchSession::new),
                stream(Route.WATCH_METADATA, MetadataSession::new),
                stream(Route.LIST_OFFSETS, OffsetListing::new),
                unary(Route.NEW_PRODUCER_ID, (broker, request, reply) -> newProducerId(broker, reply)),
                unary(Route.TRIM, StorageRequests::trim),
                unary(Route.COMPACT, StorageRequests::compact),
                unary(Route.DESCRIBE_STORAGE, StorageRequests::describe),
                unary(Route.HEARTBEAT, CoordinatorRequests::heartbeat),
                unary(Route.COMMIT_OFFSETS, CoordinatorRequests::commitOffsets),
                unary(Route.FETCH_OFFSETS, CoordinatorRequests::fetchOffsets),
                unary(Route.LIST_GROUPS, CoordinatorRequests::listGroups),
                unary(Route.DESCRIBE_GROUP, CoordinatorRequests::describeGroup),
                unary(Route.DELETE_GROUP, CoordinatorRequests::deleteGroup),
                unary(Route.INIT_TRANSACTIONS, CoordinatorRequests::initTransactions),
                unary(Route.END_TRANSACTION, CoordinatorRequests::endTransaction),
                unary(Route.LIST_TRANSACTIONS, CoordinatorRequests::listTransactions),
                unary(Route.DESCRIBE_TRANSACTION, CoordinatorRequests::describeTransaction),
                unary(Route.ABORT_TRANSACTION, CoordinatorRequests::abortTransaction));
    }

    private List<Endpoint<?, ?>> ofTheCluster() {
        return List.of(
                unary(
                        Route.MOVE_REPLICAS,
                        (broker, request, reply) -> broker.operator().moveReplicas(request, reply)),
                unary(
                        Route.BALANCE,
                        (broker, request, reply) -> broker.operator().balance(request, reply)),
                unary(
                        Route.CHANGE_NODE,
                        (broker, request, reply) -> broker.operator().changeNode(request, reply)),
                unary(
                        Route.CHANGE_QUORUM,
                        (broker, request, reply) -> broker.operator().changeQuorum(request, reply)),
                unary(
                        Route.CONFIGURE_CLUSTER,
                        (broker, request, reply) -> broker.operator().configure(request, reply)),
                unary(
                        Route.FINALIZE_FORMAT,
                        (broker, request, reply) -> broker.operator().finalizeFormat(request, reply)),
                unary(
                        Route.UNDELETE_TOPIC,
                        (broker, request, reply) -> broker.cluster().undeleteTopic(request, reply)),
                unary(
                        Route.LIST_DELETED_TOPICS,
                        (broker, request, reply) -> broker.cluster()
                                .lookUp(
                                        List.of(),
                                        false,
                                        lookup -> reply.accept(Descriptions.trash(broker.cluster(), lookup)))),
                unary(Route.DESCRIBE_ACTIVITY, OperatorRequests::describeActivity),
                unary(Route.CHECK_STOP, OperatorRequests::checkStop),
                unary(Route.DESCRIBE_QUORUM, OperatorRequests::describeQuorum),
                unary(Route.LIST_CLUSTER_SETTINGS, OperatorRequests::listSettings),
                unary(Route.DESCRIBE, ClientApi::describe),
                unary(
                        Route.CREATE_TOPIC,
                        (broker, request, reply) -> broker.cluster().createTopic(request, reply)),
                unary(
                        Route.ALTER_TOPIC,
                        (broker, request, reply) -> broker.cluster().alterTopic(request, reply)),
                unary(
                        Route.DELETE_TOPIC,
                        (broker, request, reply) -> broker.cluster().deleteTopic(request, reply)),
                unary(
                        Route.ELECT_LEADER,
                        (broker, request, reply) -> broker.cluster().electLeader(request, reply)));
    }

    private static void newProducerId(Broker broker, Consumer<NewProducerIdResponse> reply) {
        broker.records().newProducerId(answer -> {
            NewProducerIdResponse.Builder response = NewProducerIdResponse.newBuilder();
            answer.handle(response::setProducerId, refusal -> response.setFailure(refusal.toProto()));
            reply.accept(response.build());
        });
    }

    private static void describe(Broker broker, DescribeRequest request, Consumer<DescribeResponse> reply) {
        DescribeResponse.Builder response = DescribeResponse.newBuilder();
        if (request.getTopicsCount() > MAX_TOPICS) {
            reply.accept(response.setFailure(new Refusal(ErrorCode.INVALID_REQUEST, tooManyTopics()).toProto())
                    .build());
            return;
        }
        ClusterCalls cluster = broker.cluster();
        cluster.lookUp(request.getTopicsList(), false, lookup -> {
            if (lookup.staleness().isPresent() && cluster.view().nodeEpoch().isEmpty()) {
                // A node that has not caught up since it started has nothing worth describing.
                response.setFailure(lookup.staleness().get().toProto());
            } else {
                Collection<String> topics = request.getAllTopics()
                        ? cluster.topics().all().stream().map(Topic::name).toList()
                        : request.getTopicsList();
                response.setMetadata(
                        request.hasOnlySettings()
                                ? Descriptions.metadata(
                                        cluster,
                                        topics,
                                        lookup,
                                        new TreeSet<>(request.getOnlySettings().getNamesList()))
                                : Descriptions.metadata(cluster, topics, lookup));
            }
            reply.accept(response.build());
        });
    }

    static String tooManyTopics() {
        return "A request may name at most " + MAX_TOPICS + " topics. Split it up.";
    }

    private <Q, R> Endpoint<Q, R> stream(Route<Q, R> route, BiFunction<Broker, Link<R>, Link.Listener<Q>> session) {
        return Reception.serve(receptions, route, session);
    }

    private <Q, R> Endpoint<Q, R> unary(Route<Q, R> route, Handler<Q, R> handler) {
        return stream(
                route,
                (broker, link) -> new SingleCall<>(link, (request, reply) -> handler.handle(broker, request, reply)));
    }

    private interface Handler<Q, R> {
        void handle(Broker broker, Q request, Consumer<R> reply);
    }
}
