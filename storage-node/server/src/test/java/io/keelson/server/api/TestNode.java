package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.broker.MemoryNode;
import io.keelson.model.Address;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;

/** A running node in memory that serves the client API. */
final class TestNode extends MemoryNode {
    TestNode(Map<String, String> settings) {
        super(settings);
        start();
    }

    private TestNode(TestNode first) {
        super(2, first, Map.of());
        start();
    }

    TestNode startSecondNode() {
        return new TestNode(this);
    }

    @Override
    protected void serveClients() {
        network.listen(config.listener(ListenerAddress.Name.CLIENT), ClientApi.endpoints(node.brokers()));
    }

    <Q, R> Client<Q, R> dial(Route<Q, R> route) {
        return new Client<>(
                network.dialer(new Address("client", 1)), config.listener(ListenerAddress.Name.CLIENT), route);
    }

    <Q, R> R call(Route<Q, R> route, Q request) {
        Client<Q, R> client = dial(route);
        client.link.send(request);
        await("an answer from " + route, () -> !client.received.isEmpty());
        return client.received.get(0);
    }

    /** Returns the topic's first partition. */
    PartitionRef createTopic(String name, int partitions) {
        ChangeResponse created = call(
                Route.CREATE_TOPIC,
                CreateTopicRequest.newBuilder()
                        .setName(name)
                        .setPartitions(partitions)
                        .build());
        assertThat(created.hasFailure()).as("%s", created).isFalse();
        return firstPartitionOf(name);
    }

    PartitionRef firstPartitionOf(String name) {
        DescribeResponse described = call(
                Route.DESCRIBE, DescribeRequest.newBuilder().addTopics(name).build());
        return PartitionRef.newBuilder()
                .setTopicId(described.getMetadata().getTopics(0).getId())
                .build();
    }

    /** Writes a batch for each value, and returns when all are acknowledged. */
    void write(PartitionRef partition, List<String> values) {
        Client<ProduceRequest, ProduceResponse> producer = dial(Route.PRODUCE);
        values.forEach(value -> producer.link.send(writeOf(partition, value)));
        await("the results", () -> producer.all(ProduceResponse::getResultsList).size() == values.size());
        assertThat(producer.all(ProduceResponse::getResultsList)).noneMatch(ProduceResult::hasFailure);
        producer.link.close();
    }

    static ProduceRequest writeOf(PartitionRef partition, String value) {
        return ProduceRequest.newBuilder()
                .addBatches(ProduceBatch.newBuilder()
                        .setPartition(partition)
                        .setBatch(Batches.of(value).toByteString()))
                .build();
    }
}
