package io.keelson.coordinator;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.KafkaCommit;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.List;
import java.util.stream.Stream;

/** A {@link Stage} with Kafka's clients on it. */
class KafkaStage extends Stage {
    static final Claim NO_MEMBER = Claim.newBuilder().setGeneration(-1).build();

    KafkaStage() {}

    KafkaStage(long seed) {
        super(seed);
    }

    final ClassicClient classic(String name) {
        return new ClassicClient(groups, name);
    }

    /** Has them join one by one, each time with all those before, until the group is stable. The first leads. */
    final void assemble(ClassicClient... clients) {
        for (int count = 1; count <= clients.length; count++) {
            List<ClassicClient> present = List.of(clients).subList(0, count);
            Reply newest = clients[count - 1].join();
            present.subList(0, count - 1).forEach(ClassicClient::join);
            newest.get();
            present.forEach(client -> client.sync().get());
        }
    }

    /** Lets time pass, with heartbeats from these members, whatever the answers. */
    final void idle(long millis, ClassicClient... clients) {
        for (long left = millis; left > 0; left -= 500) {
            loop.advance(Math.min(left, 500));
            Stream.of(clients).forEach(ClassicClient::beat);
        }
    }

    final GroupState state() {
        return describeGroup().getSummary().getState();
    }

    final Reply ask(KafkaGroupCall.Builder call) {
        return groups.ask(ClassicClient.callOf(call));
    }

    static KafkaCommit.Builder commitAs(Claim claim, PartitionId partition, long offset) {
        return KafkaCommit.newBuilder()
                .setClaim(claim)
                .addAllOffsets(commitOf(partition, offset).getOffsetsList());
    }

    /** Null if it was committed. */
    final ErrorCode commit(KafkaCommit.Builder commit) {
        return ask(KafkaGroupCall.newBuilder().setCommit(commit)).error();
    }
}
