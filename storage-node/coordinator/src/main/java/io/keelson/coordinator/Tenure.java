package io.keelson.coordinator;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.coordinator.group.GroupCoordinator;
import io.keelson.coordinator.journal.Coordinator;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.coordinator.transaction.TransactionCoordinator;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.Leader;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One epoch of leading a partition of an internal topic. It answers nothing until all that earlier leaders wrote is
 * committed and loaded. Owned by the partition's loop.
 */
final class Tenure {
    private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);
    private static final Refusal MOVED = Replies.unavailable("It has moved to another node.");

    private final InternalTopic topic;
    private final LeaderLedger ledger;
    private final Surroundings around;
    private final String name;
    private final long startNanos;
    private Refusal whyNotReady = Replies.unavailable("It is loading its state.");
    private boolean isLoading;
    private boolean isOver;
    private @Nullable Coordinator coordinator;

    Tenure(InternalTopic topic, LeaderLedger ledger, Surroundings around) {
        this.topic = topic;
        this.ledger = ledger;
        this.around = around;
        this.name = topic.topicName() + "-" + ledger.partition().index();
        this.startNanos = around.loop().nowNanos();
    }

    Leader leader() {
        return ledger.leader();
    }

    void answer(LeaderCall call, Consumer<LeaderReply> reply) {
        load();
        if (coordinator != null) {
            coordinator.answer(call, reply);
        } else {
            reply.accept(Replies.refusing(ledger.doubt()
                    .map(doubt -> Replies.unavailable(doubt.message()))
                    .orElse(whyNotReady)));
        }
    }

    void tick() {
        load();
        if (coordinator != null) {
            coordinator.tick();
        }
    }

    void close() {
        isOver = true;
        if (coordinator != null) {
            coordinator.close(MOVED);
        }
    }

    private void load() {
        if (coordinator == null && !isLoading && ledger.doubt().isEmpty()) {
            isLoading = true;
            new Load(
                            leader().committed(Isolation.READ_UNCOMMITTED),
                            around.loop(),
                            answer -> answer.handle(this::onLoaded, refusal -> isLoading = false))
                    .start();
        }
    }

    private void onLoaded(Map<ByteString, ByteString> records) {
        if (isOver) {
            return;
        }
        Coordinator loaded = topic == InternalTopic.GROUPS
                ? new GroupCoordinator(ledger, around)
                : new TransactionCoordinator(ledger, around, Short.MAX_VALUE);
        try {
            for (Map.Entry<ByteString, ByteString> record : records.entrySet()) {
                Journal.replay(loaded, record.getKey(), record.getValue());
            }
        } catch (InvalidProtocolBufferException e) {
            whyNotReady = Replies.unavailable("%s has a record that this node cannot read: %s. Upgrade the node."
                    .formatted(name, e.getMessage()));
            LOG.error("{}", whyNotReady.message());
            loaded.close(whyNotReady);
            return;
        }
        coordinator = loaded;
        long nanos = around.loop().nowNanos() - startNanos;
        around.metrics().histogram("coordinator.takeover.nanos").update(nanos);
        if (!records.isEmpty()) {
            LOG.info("Coordinating {}: loaded {} keys in {} ms.", name, records.size(), nanos / 1_000_000);
        }
        loaded.tick();
    }
}
