package io.keelson.kit;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.cluster.Packaged;
import io.keelson.testkit.KeelsonCluster;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

@ExtendWith(Packaged.class)
class RealClientsTest extends GroupsContract {
    @RegisterExtension
    static final KeelsonCluster KEELSON = KeelsonCluster.ofOneNode().withSetting("auto.create.topics.enable", "false");

    @Override
    String bootstrap() {
        return KEELSON.bootstrapServers();
    }

    @Override
    void createTopic(String name, int partitions) {
        KEELSON.createTopic(name, partitions);
    }

    @Override
    <K, V> Producer<K, V> build(ProducerBuilder<K, V> builder) {
        return builder.build();
    }

    @Override
    <K, V> Consumer<K, V> build(ConsumerBuilder<K, V> builder) {
        return builder.build();
    }
}
