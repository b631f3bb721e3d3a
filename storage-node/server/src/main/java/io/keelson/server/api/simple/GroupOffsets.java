package io.keelson.server.api.simple;

import io.keelson.model.InternalTopic;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.simple.v1.CommitRequest;
import io.keelson.proto.simple.v1.CommitResponse;
import io.keelson.proto.simple.v1.GetCommittedRequest;
import io.keelson.proto.simple.v1.GetCommittedResponse;
import io.keelson.proto.simple.v1.PartitionOffset;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Commits and reads a group's offsets in one topic, for a client that is no member. */
final class GroupOffsets {
    private GroupOffsets() {}

    static void commit(Exchange<CommitResponse> exchange, CommitRequest request) {
        if (request.getOffsetsCount() == 0 || request.getOffsetsCount() > Limits.MAX_COORDINATED_PARTITIONS) {
            throw Exchange.invalid(
                    "The request has %d offsets. Give one for each partition to commit.", request.getOffsetsCount());
        }
        exchange.withLatestTopic(request.getTopic(), false, topic -> {
            CommitOffsetsRequest.Builder commit =
                    CommitOffsetsRequest.newBuilder().setGroup(request.getGroup());
            for (PartitionOffset offset : request.getOffsetsList()) {
                commit.addOffsetsBuilder()
                        .setPartition(Exchange.partitionOf(topic, offset.getPartition())
                                .toProto())
                        .setOffset(offset.getOffset());
            }
            ask(
                    exchange,
                    exchange.retries(),
                    request.getGroup(),
                    LeaderCall.newBuilder().setCommitOffsets(commit),
                    reply -> exchange.answer(CommitResponse.getDefaultInstance()));
        });
    }

    static void get(Exchange<GetCommittedResponse> exchange, GetCommittedRequest request) {
        exchange.withLatestTopic(
                request.getTopic(),
                false,
                topic -> fetch(exchange, request.getGroup(), allOf(topic), offsets -> {
                    GetCommittedResponse.Builder response = GetCommittedResponse.newBuilder();
                    offsets.forEach(offset -> response.addOffsetsBuilder()
                            .setPartition(offset.getPartition().getPartition())
                            .setOffset(offset.getOffset()));
                    exchange.answer(response.build());
                }));
    }

    static void fetch(
            Exchange<?> exchange, String group, List<PartitionId> partitions, Consumer<List<CommittedOffset>> done) {
        FetchOffsetsRequest.Builder fetch = FetchOffsetsRequest.newBuilder().setGroup(group);
        partitions.forEach(partition -> fetch.addPartitions(partition.toProto()));
        ask(
                exchange,
                exchange.retries(),
                group,
                LeaderCall.newBuilder().setFetchOffsets(fetch),
                reply -> done.accept(reply.getFetchOffsets().getOffsetsList()));
    }

    static List<PartitionId> allOf(Topic topic) {
        return IntStream.range(0, topic.partitions().size())
                .mapToObj(index -> new PartitionId(topic.id(), index))
                .toList();
    }

    private static void ask(
            Exchange<?> exchange, Retries retries, String group, LeaderCall.Builder call, Consumer<LeaderReply> done) {
        exchange.broker().coordinators().ask(InternalTopic.GROUPS, group, call, reply -> {
            if (reply.hasFailure()) {
                retries.after(Refusal.from(reply.getFailure()), () -> ask(exchange, retries, group, call, done));
            } else {
                exchange.guarded(() -> done.accept(reply));
            }
        });
    }
}
