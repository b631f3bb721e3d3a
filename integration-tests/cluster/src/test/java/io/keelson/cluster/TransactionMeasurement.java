package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How long a transaction takes. See docs/performance.md. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class TransactionMeasurement {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    /** More than a producer id has epochs, so the run also crosses to the next id. */
    private static final int TRANSACTIONS = Short.MAX_VALUE + 100;

    @Test
    void oneAfterAnother() throws IOException {
        try (Cluster cluster = Cluster.configure(SANDBOX, 3, Map.of(), Cluster.FULL_SPEED)
                        .startAll();
                Producer<String, String> producer =
                        cluster.producer().transactionalId("steady").build()) {
            TopicPartition partition = cluster.create(NewTopic.named("ledger"));
            producer.initTransactions();
            double[] millis = new double[TRANSACTIONS];
            for (int count = 0; count < TRANSACTIONS; count++) {
                long startNanos = System.nanoTime();
                producer.beginTransaction();
                producer.send(ProducerRecord.of(partition.topic(), String.valueOf(count)));
                producer.commitTransaction();
                millis[count] = (System.nanoTime() - startNanos) / 1e6;
            }
            System.out.printf(
                    "%,d transactions: p50 %.1f ms, p99 %.1f ms%n",
                    TRANSACTIONS, PacedWriter.percentile(millis, 0.5), PacedWriter.percentile(millis, 0.99));

            assertThat(cluster.values(partition, IsolationLevel.READ_COMMITTED))
                    .isEqualTo(IntStream.range(0, TRANSACTIONS)
                            .mapToObj(String::valueOf)
                            .toList());
        }
    }
}
