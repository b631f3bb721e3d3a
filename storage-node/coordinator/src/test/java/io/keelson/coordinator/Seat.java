package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.protobuf.ByteString;
import io.keelson.coordinator.journal.Coordinator;
import io.keelson.coordinator.journal.Journal;
import io.keelson.coordinator.journal.Ledger;
import io.keelson.coordinator.journal.Replies;
import io.keelson.loop.ManualLoop;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;

/** One partition of an internal topic, through all its coordinators. */
final class Seat {
    final PartitionId partition;
    FakeLedger ledger;
    Coordinator coordinator;

    private final ManualLoop loop;
    private final Random random;
    private final Function<Ledger, Coordinator> factory;

    Seat(ManualLoop loop, PartitionId partition, Random random, Function<Ledger, Coordinator> factory) {
        this.loop = loop;
        this.partition = partition;
        this.random = random;
        this.factory = factory;
        load(0, List.of());
        loop.repeat(100, () -> coordinator.tick());
    }

    /** Makes the call, and runs all that follows without time passing. */
    Reply ask(LeaderCall.Builder call) {
        return ask(call, reply -> {});
    }

    /** The same, for a caller that acts on the answer whenever it comes. */
    Reply ask(LeaderCall.Builder call, Consumer<LeaderReply> listener) {
        Reply reply = new Reply();
        coordinator.answer(call.setPartition(partition.toProto()).build(), reply.andThen(listener));
        loop.settle();
        return reply;
    }

    /** The successor has only what was committed. */
    void failOver() {
        failOverWith(ledger.records.subList(0, ledger.committed));
    }

    void failOverWith(List<FakeLedger.Stored> records) {
        ledger.stepDown();
        coordinator.close(Replies.unavailable("It has moved."));
        load(ledger.leaderEpoch() + 1, records);
    }

    /** Whatever compaction has done, a load gives the last value of each key, in some order. */
    private void load(int epoch, List<FakeLedger.Stored> records) {
        Map<ByteString, FakeLedger.Stored> latest = new LinkedHashMap<>();
        records.forEach(record -> latest.put(record.key(), record));
        List<FakeLedger.Stored> compacted = new ArrayList<>(latest.values());
        compacted.removeIf(record -> record.value() == null);
        Collections.shuffle(compacted, random);
        ledger = new FakeLedger(loop, partition, epoch, compacted);
        coordinator = factory.apply(ledger);
        for (FakeLedger.Stored record : compacted) {
            assertThatCode(() -> Journal.replay(coordinator, record.key(), record.value()))
                    .doesNotThrowAnyException();
        }
        coordinator.tick();
    }
}
