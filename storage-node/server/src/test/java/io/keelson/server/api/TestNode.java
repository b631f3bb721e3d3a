package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.batch.Batches;
import io.keelson.broker.MemoryNode;
import io.keelson.model.Address;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.LoginRequest;
import io.keelson.proto.v1.LoginResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.security.sasl.Conversation;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;

/** A running node in memory that serves the client API. */
final class TestNode extends MemoryNode {
    /** The connection that new links are on. */
    TestLine line = new TestLine();

    TestNode(Map<String, String> settings) {
        super(settings);
        start();
    }

    private TestNode(TestNode first, Map<String, String> settings) {
        super(2, first, settings);
        start();
    }

    TestNode startSecondNode() {
        return startSecondNode(Map.of());
    }

    TestNode startSecondNode(Map<String, String> settings) {
        return new TestNode(this, settings);
    }

    @Override
    protected void serveClients() {
        network.listen(
                config.listener(ListenerAddress.Name.CLIENT),
                ClientApi.endpoints(node.stations()).stream()
                        .<Endpoint<?, ?>>map(this::onTheLine)
                        .toList());
    }

    private <Q, R> Endpoint<Q, R> onTheLine(Endpoint<Q, R> endpoint) {
        return new Endpoint<>(
                endpoint.route(),
                endpoint.loops(),
                (owner, link) -> line.track(endpoint.acceptor().accept(owner, line.carry(link))));
    }

    /** Opens a new connection, and tries to log it in. Returns the call of Login. */
    Client<LoginRequest, LoginResponse> logIn(String user, String password) {
        line = new TestLine();
        Conversation proof = proofOf(user, password);
        Client<LoginRequest, LoginResponse> login = dial(Route.LOGIN);
        for (LoginResponse last = LoginResponse.getDefaultInstance();
                login.closure == null && line.ticket.isEmpty(); ) {
            int heard = login.received.size();
            login.link.send(LoginRequest.newBuilder()
                    .setMechanism("SCRAM-SHA-256")
                    .setToken(ByteString.copyFrom(proof.answer(last.getToken().toByteArray())))
                    .build());
            await("a step of the login", () -> login.received.size() > heard || login.closure != null);
            last = login.received.size() > heard ? login.received.get(heard) : last;
            line.ticket = last.getTicket();
        }
        return login;
    }

    /** Leaves the user these rights, and makes it the one who calls. */
    void become(String user, String... rights) {
        addUser(user, List.of(rights));
        logIn(user, PASSWORD);
        assertThat(line.ticket).isNotEmpty();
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
