package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicPartition;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The guards against an operator's slip, on one real node. */
class UndeleteTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    void aProtectedTopicResistsAndADeletedOneComesBackWithItsOffsetsAndItsTransactionEnded() throws Exception {
        try (Cluster cluster = Cluster.start(SANDBOX, 1, Map.of());
                Producer<String, String> producer =
                        cluster.producer().transactionalId("tx").build()) {
            TopicPartition orders = cluster.create(NewTopic.named("orders").withSetting("protected", "true"));
            cluster.write(orders, "paid", "packed");
            cluster.keelson("consume orders --group billing --from-beginning --max 1")
                    .succeeds();
            cluster.keelson("topic trim orders --before end").failsWith("is protected");
            cluster.keelson("topic delete orders").failsWith("is protected", "protected=false");
            cluster.admin().alterTopic(TopicChange.of("orders").withReset("protected"));
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("orders", "shipped")).join();

            cluster.keelson("topic delete orders").succeeds();
            producer.commitTransaction();
            assertThat(cluster.admin().listTopics()).isEmpty();
            cluster.kill(1);
            cluster.startAll();
            cluster.keelson("topic undelete orders").succeeds();

            assertThat(cluster.values(orders, IsolationLevel.READ_COMMITTED))
                    .containsExactly("paid", "packed", "shipped");
            assertThat(cluster.keelson("consume orders --group billing --max 1")
                            .succeeds()
                            .out())
                    .isEqualTo("packed\n");
            cluster.admin().deleteTopic("orders");
            cluster.keelson("topic purge orders").succeeds();
            await("its files go").until(() -> cluster.segments(1, "orders").isEmpty());
            cluster.keelson("topic undelete orders").failsWith("No such topic");
        }
    }
}
