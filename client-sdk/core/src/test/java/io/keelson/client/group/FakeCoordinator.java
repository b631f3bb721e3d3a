package io.keelson.client.group;

import io.keelson.client.FakeCluster;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.HeartbeatResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.TopicPartitions;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** A coordinator that decides nothing: it says what a test tells it to, and records what it is sent. */
final class FakeCoordinator {
    final List<HeartbeatRequest> heartbeats = new ArrayList<>();
    final List<CommitOffsetsRequest> commits = new ArrayList<>();
    final Map<PartitionRef, CommittedOffset> offsets = new HashMap<>();
    final Set<PartitionRef> addedUnderGroup = new HashSet<>();
    ErrorCode heartbeatFailure;
    ErrorCode fetchFailure;
    Function<CommitOffsetsRequest, ErrorCode> commitFailure = request -> null;

    private final Loop loop;
    private final Set<String> removed = new HashSet<>();
    private HeartbeatResponse answer =
            HeartbeatResponse.newBuilder().setMemberEpoch(1).build();
    private Runnable answerHeld = () -> {};

    FakeCoordinator(Loop loop) {
        this.loop = loop;
    }

    List<Endpoint<?, ?>> endpoints() {
        return List.of(
                unary(Route.HEARTBEAT, this::heartbeat),
                unary(Route.COMMIT_OFFSETS, (request, reply) -> reply.accept(commit(request))),
                unary(Route.FETCH_OFFSETS, (request, reply) -> reply.accept(fetch(request))));
    }

    /** Makes this the member's whole assignment, in a new epoch. */
    void grant(TopicId topicId, Integer... partitions) {
        answer = HeartbeatResponse.newBuilder()
                .setMemberEpoch(answer.getMemberEpoch() + 1)
                .setSettled(true)
                .addAssignment(TopicPartitions.newBuilder()
                        .setTopic("orders")
                        .setTopicId(topicId.toProto())
                        .addAllPartitions(List.of(partitions)))
                .build();
        answerHeld.run();
    }

    void removeMember() {
        removed.add(last().getMemberId());
        answerHeld.run();
    }

    HeartbeatRequest last() {
        return heartbeats.get(heartbeats.size() - 1);
    }

    /** The partitions that the latest heartbeat says are owned. */
    List<Integer> owned() {
        return last().getOwnedList().stream()
                .flatMap(topic -> topic.getPartitionsList().stream())
                .toList();
    }

    /** By partition. */
    Map<Integer, Long> committed() {
        Map<Integer, Long> byPartition = new TreeMap<>();
        offsets.forEach((partition, offset) -> byPartition.put(partition.getPartition(), offset.getOffset()));
        return byPartition;
    }

    private void heartbeat(HeartbeatRequest request, Consumer<HeartbeatResponse> reply) {
        heartbeats.add(request);
        Runnable send = () -> {
            ErrorCode code = removed.contains(request.getMemberId()) ? ErrorCode.UNKNOWN_MEMBER : heartbeatFailure;
            reply.accept(
                    code == null
                            ? answer
                            : HeartbeatResponse.newBuilder()
                                    .setFailure(FakeCluster.failure(code))
                                    .build());
        };
        boolean hasNews =
                request.getMemberEpoch() != answer.getMemberEpoch() || request.getDeparture() != Departure.STAYING;
        Alarm wait = loop.schedule(hasNews ? 0 : request.getMaxWaitMillis(), send);
        answerHeld = () -> {
            wait.cancel();
            send.run();
        };
    }

    private CommitOffsetsResponse commit(CommitOffsetsRequest request) {
        commits.add(request);
        ErrorCode code = commitFailure.apply(request);
        if (code != null) {
            return CommitOffsetsResponse.newBuilder()
                    .setFailure(FakeCluster.failure(code))
                    .build();
        }
        request.getOffsetsList().forEach(offset -> offsets.put(offset.getPartition(), offset));
        return CommitOffsetsResponse.getDefaultInstance();
    }

    private FetchOffsetsResponse fetch(FetchOffsetsRequest request) {
        FetchOffsetsResponse.Builder response = FetchOffsetsResponse.newBuilder();
        if (fetchFailure != null) {
            return response.setFailure(FakeCluster.failure(fetchFailure)).build();
        }
        for (PartitionRef partition : request.getPartitionsList()) {
            if (offsets.containsKey(partition)) {
                response.addOffsets(offsets.get(partition));
            } else if (addedUnderGroup.contains(partition)) {
                response.addAddedUnderGroup(partition);
            }
        }
        return response.build();
    }

    private <Q, R> Endpoint<Q, R> unary(Route<Q, R> route, BiConsumer<Q, Consumer<R>> serve) {
        return new Endpoint<>(route, List.of(loop), (owner, link) -> new Link.Listener<Q>() {
            @Override
            public void onMessage(Q request) {
                serve.accept(request, response -> {
                    link.send(response);
                    link.close();
                });
            }

            @Override
            public void onClosed(Closure closure) {}
        });
    }
}
