package io.keelson.client.produce;

import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.CommitOffsetsResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.wire.Route;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Delivers the groups' offsets of one transaction. Runs on the loop. */
final class TransactionOffsets {
    private final ClusterSession session;
    private final TransactionRef transaction;
    private final Consumer<Trouble> doom;
    private final Runnable onAcknowledged;
    private final Set<Request> pending = new LinkedHashSet<>();

    /** Orders the requests, so that a delayed copy of one cannot undo a later one. */
    private long nextSequence;

    TransactionOffsets(
            ClusterSession session, TransactionRef transaction, Consumer<Trouble> doom, Runnable onAcknowledged) {
        this.session = session;
        this.transaction = transaction;
        this.doom = doom;
        this.onAcknowledged = onAcknowledged;
    }

    void send(
            Map<TopicPartition, OffsetAndMetadata> offsets,
            GroupMetadata group,
            long timeoutMillis,
            Reply<Boolean> reply) {
        if (offsets.isEmpty()) {
            reply.succeed(true);
            return;
        }
        Request request = new Request(group, offsets.size(), timeoutMillis, reply);
        pending.add(request);
        new TreeMap<>(offsets).forEach(request::identify);
    }

    boolean isIdle() {
        return pending.isEmpty();
    }

    void failAll(Trouble why) {
        List.copyOf(pending).forEach(request -> request.fail(new KeelsonException(why.reason(), why.message())));
    }

    /** It is sent once the id of each offset's topic is known. */
    private final class Request {
        private final CommitOffsetsRequest.Builder message;
        private final int size;
        private final long deadlineMillis;
        private final Reply<Boolean> reply;
        private @Nullable AnyNodeCall<?, ?> call;

        Request(GroupMetadata group, int size, long timeoutMillis, Reply<Boolean> reply) {
            this.message = CommitOffsetsRequest.newBuilder()
                    .setGroup(group.groupId())
                    .setMemberId(group.memberId())
                    .setMemberEpoch(group.memberEpoch())
                    .setTransaction(transaction)
                    .setSequence(nextSequence++);
            this.size = size;
            this.deadlineMillis = session.loop().nowMillis() + Math.min(timeoutMillis, ClusterSession.FOREVER_MILLIS);
            this.reply = reply;
        }

        /** A position's own topic id comes first, so that it never applies to a later topic of that name. */
        void identify(TopicPartition partition, OffsetAndMetadata offset) {
            Optional<String> idText = offset.position().topicId();
            if (idText.isEmpty()) {
                session.lookUp(
                        partition.topic(),
                        partition.partition(),
                        false,
                        leftMillis(),
                        Reply.of(topic -> add(topic.id(), partition, offset), this::fail));
                return;
            }
            TopicId.parse(idText.get())
                    .ifPresentOrElse(
                            id -> add(id, partition, offset),
                            () -> fail(new KeelsonException(
                                    Reason.INVALID_REQUEST,
                                    "The position for %s has %s as its topic id. Use a position that a consumer gave."
                                            .formatted(partition, UserText.quote(idText.get())))));
        }

        void fail(KeelsonException failure) {
            if (pending.remove(this)) {
                if (call != null) {
                    call.end();
                }
                doom.accept(Trouble.of(failure));
                reply.fail(failure);
            }
        }

        private void add(TopicId topic, TopicPartition partition, OffsetAndMetadata offset) {
            CommittedOffset.Builder entry = message.addOffsetsBuilder()
                    .setPartition(new PartitionId(topic, partition.partition()).toProto())
                    .setOffset(offset.offset())
                    .setMetadata(offset.metadata());
            offset.position().leaderEpoch().ifPresent(entry::setLeaderEpoch);
            if (message.getOffsetsCount() == size && pending.contains(this)) {
                AnyNodeCall<CommitOffsetsRequest, CommitOffsetsResponse> started = new AnyNodeCall<>(
                        session,
                        Route.COMMIT_OFFSETS,
                        message.build(),
                        response -> response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty(),
                        Reply.of(response -> succeed(), this::fail));
                call = started;
                started.start(leftMillis());
            }
        }

        private void succeed() {
            pending.remove(this);
            reply.succeed(true);
            onAcknowledged.run();
        }

        private long leftMillis() {
            return Math.max(0, deadlineMillis - session.loop().nowMillis());
        }
    }
}
