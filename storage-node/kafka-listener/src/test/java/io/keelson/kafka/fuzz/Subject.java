package io.keelson.kafka.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.KafkaApis;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.Traffic;
import io.keelson.kafka.protocol.Api;
import io.keelson.model.InternalTopic;
import io.keelson.model.TopicId;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A node that takes whatever bytes it is given. It may answer or hang up, and must never fail or keep memory. */
final class Subject {
    /** Of a topic that exists, and a likely one for a group or a transactional id. */
    static final String NAME = "a";

    static final List<Api<?, ?>> APIS = List.copyOf(KafkaApis.ALL.values());

    final KafkaNode node =
            new KafkaNode(Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1"));
    final TopicId topic = node.createTopic(NAME, 2);

    private KafkaClient client = node.connect();

    Subject() {
        Stream.of(InternalTopic.values()).forEach(node::startCoordinators);
        Traffic.write(client, NAME, 0, "first");
    }

    static byte[] frameOf(Api<?, ?> api, int version, byte[] body) {
        int tagBytes = version >= api.firstFlexibleVersion() ? 1 : 0;
        int length = 10 + tagBytes + body.length;
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .putShort((short) api.key())
                .putShort((short) version)
                .putInt(0)
                .putShort((short) -1)
                .put(new byte[tagBytes])
                .put(body)
                .array();
    }

    /** Says whether it answered within a moment. */
    boolean take(byte[] bytes) {
        client.sendBytes(bytes);
        node.loop.advance(20);
        boolean hasAnswered = client.hasReply();
        while (client.hasReply()) {
            client.receiveBytes();
        }
        if (!hasAnswered || !client.isOpen()) {
            client.close();
            client = node.connect();
        }
        assertThat(node.count("kafka.faults")).as("faults in the listener").isZero();
        return hasAnswered;
    }

    void requireHealthy() {
        client.close();
        node.loop.advance(5000);
        assertThat(node.fetchBytes()).isZero();
        assertThat(node.produceBytes()).isZero();
        node.createTopic("afterwards", 1);
        Traffic.write(node.connect(), "afterwards", 0, "last");
    }
}
