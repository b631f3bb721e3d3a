package io.keelson.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.Reason;
import io.keelson.client.mock.MockCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The contract, and the faults that only a mock can be told to have. */
class MockClientsTest extends GroupsContract {
    private final MockCluster cluster = new MockCluster();

    @Override
    String bootstrap() {
        return MockCluster.BOOTSTRAP;
    }

    @Override
    void createTopic(String name, int partitions) {
        cluster.createTopic(name, partitions);
    }

    @Override
    <K, V> Producer<K, V> build(ProducerBuilder<K, V> builder) {
        return cluster.producer(builder);
    }

    @Override
    <K, V> Consumer<K, V> build(ConsumerBuilder<K, V> builder) {
        return cluster.consumer(builder);
    }

    @Test
    void sendsFailAsTheyAreToldTo() {
        Stream.of(MockCluster.SendFault.values()).forEach(cluster::failNextSend);
        Producer<String, String> producer = producer();

        assertFails(NotWrittenException.class, Reason.NOT_ENOUGH_REPLICAS, producer.send(to(zero, "refused"))::join);
        assertFails(OutcomeUnknownException.class, Reason.TIMED_OUT, producer.send(to(zero, "written"))::join);
        assertFails(OutcomeUnknownException.class, Reason.TIMED_OUT, producer.send(to(zero, "lost"))::join);
        producer.send(to(zero, "fine")).join();

        assertThat(cluster.records(topic, Deserializers.strings(), Deserializers.strings()))
                .map(ConsumerRecord::value)
                .containsExactly("written", "fine");
    }

    @Test
    void aMemberThatIsRemovedCannotCommitAndReadsAgain() {
        write(zero, "a");
        Consumer<String, String> consumer = consumer("group.id=g");
        consumer.subscribe(List.of(topic));
        take(consumer, 1);

        cluster.removeMembers("g");

        assertFails(NotWrittenException.class, Reason.UNKNOWN_MEMBER, consumer::commitSync);
        assertThat(values(consumer, 1)).containsExactly("a");
    }
}
