package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.broker.MemoryNode;
import io.keelson.kafka.socket.Switchboard;
import io.keelson.model.Answer;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A running node in memory that serves Kafka's clients. It closes their connections when it stops. */
public final class KafkaNode extends MemoryNode {
    private final List<KafkaClient> clients = new ArrayList<>();
    private List<Switchboard> switchboards;

    public KafkaNode() {
        this(Map.of());
    }

    public KafkaNode(Map<String, String> settings) {
        super(settings);
        start();
    }

    private KafkaNode(int id, KafkaNode first, Map<String, String> settings) {
        super(id, first, settings);
        start();
    }

    /** Starts another storage node of this cluster. */
    public KafkaNode startNode(int id, Map<String, String> settings) {
        return new KafkaNode(id, this, settings);
    }

    /** A new connection, on the first data loop. */
    public KafkaClient connect() {
        return connect(new EmbeddedChannel());
    }

    public KafkaClient connect(EmbeddedChannel socket) {
        switchboards.get(0).accept(socket);
        clients.add(new KafkaClient(this, socket));
        return clients.get(clients.size() - 1);
    }

    public long count(String metric) {
        return metrics.counter(metric).getCount();
    }

    /** How many reads of a partition it has answered. */
    public long reads() {
        return metrics.histogram("broker.request.fetch.nanos").getCount();
    }

    public long meter(String metric) {
        return metrics.meter(metric).getCount();
    }

    /** Creates a topic with settings of the form {@code name=value}, and returns when it is led. */
    public TopicId createTopic(String name, int partitions, String... settings) {
        CreateTopicRequest.Builder request =
                CreateTopicRequest.newBuilder().setName(name).setPartitions(partitions);
        Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> request.putSettings(pair[0], pair[1]));
        ChangeResponse created = ask(done -> broker().cluster().createTopic(request.build(), done));
        assertThat(created.hasFailure()).as("%s", created).isFalse();
        loop.advance(100);
        return node.view().image().topic(name).orElseThrow().id();
    }

    /** Brings about the coordinators of a kind, as a client's first FindCoordinator does, and lets them load. */
    public void startCoordinators(InternalTopic topic) {
        this.<Answer<PartitionId>>ask(done -> broker().coordinators().locate(topic, "any", done));
        loop.advance(300);
    }

    @Override
    public void stop() {
        clients.forEach(KafkaClient::close);
        super.stop();
    }

    @Override
    protected void serveClients() {
        switchboards = node.stations().stream()
                .map(station -> new Switchboard(
                        station,
                        KafkaApis.ALL,
                        config.settings(),
                        node.stations().size(),
                        metrics))
                .toList();
    }
}
