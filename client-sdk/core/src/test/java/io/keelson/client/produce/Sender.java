package io.keelson.client.produce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.client.Receipt;
import io.keelson.client.Stage;
import io.keelson.client.WriteException;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sends text to the topic "orders" through a {@link ProducerCore}, and keeps every outcome. */
final class Sender {
    final ProducerCore core;
    final TopicBuffer buffer;
    final Map<String, Receipt> receipts = new LinkedHashMap<>();
    final Map<String, WriteException> failures = new LinkedHashMap<>();
    final List<String> reported = new ArrayList<>();

    private final Stage stage;
    private int accepted;

    Sender(Stage stage, String... lines) {
        Settings settings = Stage.settings(ProducerSettings.CATALOG, lines);
        this.stage = stage;
        this.core = new ProducerCore(
                stage.connect(settings), ProducerOptions.from(settings), stage.metrics, stage.loop, () -> {});
        this.buffer = stage.await(reply -> core.lookUp("orders", 0, 10_000, reply));
    }

    boolean offer(int partition, byte[] key, String value) {
        boolean added = buffer.offer(new OutgoingRecord(
                partition, Batches.TIMESTAMP_MILLIS, key, value.getBytes(UTF_8), List.of(), (receipt, failure) -> {
                    reported.add(value);
                    if (failure == null) {
                        receipts.put(value, receipt);
                    } else {
                        failures.put(value, failure);
                    }
                }));
        accepted += added ? 1 : 0;
        return added;
    }

    Sender send(String... values) {
        for (String value : values) {
            assertThat(offer(0, null, value)).isTrue();
        }
        return this;
    }

    /** Runs the loop until every send has ended, and returns how long that took. */
    long awaitOutcomes() {
        long startMillis = stage.loop.nowMillis();
        stage.loop.runUntil("every send ends", 200_000, () -> reported.size() >= accepted);
        return stage.loop.nowMillis() - startMillis;
    }
}
