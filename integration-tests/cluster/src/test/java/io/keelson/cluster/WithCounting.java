package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.NewTopic;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.state.Codec;
import io.keelson.state.KeyValueStore;
import io.keelson.state.ProcessorBuilder;
import io.keelson.state.RebuildCause;
import io.keelson.state.RestoreListener;
import io.keelson.state.RestoreProgress;
import io.keelson.state.StatefulProcessor;
import io.keelson.state.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** An application for each test. It counts the records of each key of its input, and a null value forgets the key. */
abstract class WithCounting extends WithTransactions {
    static final Store<String, Long> COUNTS = Store.named("counts", Codec.strings(), Codec.longs());

    /** What the listeners have heard, in words. */
    final List<String> heard = new CopyOnWriteArrayList<>();

    String application;
    String input;
    String output;
    Path folder;
    Store<String, Long> store = COUNTS;
    java.util.function.Consumer<ConsumerRecord<String, String>> afterEach = record -> {};

    @BeforeEach
    void name(TestInfo test) throws IOException {
        application = "app" + Integer.toHexString((test.getTestMethod() + test.getDisplayName()).hashCode());
        input = application + ".in";
        output = application + ".out";
        folder = SANDBOX.newFolder("state");
    }

    void createTopics(int partitions) {
        cluster.create(NewTopic.named(input).withPartitions(partitions));
        cluster.create(NewTopic.named(output).withPartitions(1));
    }

    TopicPartition changelog() {
        return new TopicPartition(application + "-counts-changelog", 0);
    }

    ProcessorBuilder<String, String, String, String> builder() {
        return builder(member(application), List.of(input));
    }

    ProcessorBuilder<String, String, String, String> builder(
            ConsumerBuilder<String, String> consumer, List<String> inputs) {
        return StatefulProcessor.builder(consumer, inputs, cluster.producer())
                .store(store)
                .stateFolder(folder)
                .onRestore(new RestoreListener() {
                    @Override
                    public void onRebuild(String name, int partition, RebuildCause cause) {
                        heard.add(cause.name());
                    }

                    @Override
                    public void onRestoreEnd(RestoreProgress done) {
                        heard.add("replayed " + done.records());
                    }
                });
    }

    StatefulProcessor counting(ProcessorBuilder<String, String, String, String> builder) {
        java.util.function.Consumer<ConsumerRecord<String, String>> observer = afterEach;
        return builder.build((record, context) -> {
            KeyValueStore<String, Long> counts = context.store(store);
            long count = record.value() == null ? 0 : counts.get(record.key()).orElse(0L) + 1;
            if (count == 0) {
                counts.delete(record.key());
            } else {
                counts.put(record.key(), count);
            }
            context.send(ProducerRecord.of(output, record.key(), record.key() + count));
            observer.accept(record);
        });
    }

    Running start(ProcessorBuilder<String, String, String, String> builder) {
        StatefulProcessor processor = counting(builder);
        return Running.of(processor::run, processor::stop);
    }

    /** Runs an instance until the output ends so, and returns what its listener heard. */
    List<String> runUntil(String... lastOutput) {
        heard.clear();
        try (Running running = start(builder())) {
            await("the output")
                    .failFast(running.ended()::isDone)
                    .untilAsserted(() -> assertThat(committed(output)).endsWith(lastOutput));
        }
        return heard;
    }

    void awaitOutput(String... all) {
        await("the output").untilAsserted(() -> assertThat(committed(output)).containsExactlyInAnyOrder(all));
    }
}
