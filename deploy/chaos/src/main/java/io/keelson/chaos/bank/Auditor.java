package io.keelson.chaos.bank;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.chaos.workload.Reader;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.TopicPartition;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.loop.Loop;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads the bank's output from its beginning with {@code read_committed}, and keeps a statement of each partition. */
final class Auditor {
    private static final long RETRY_MILLIS = 100;

    private final String name;
    private final Loop loop;
    private final Books books;
    private final Assignment<byte[], byte[]> assignment;
    private final SortedMap<TopicPartition, Statement> statements = new TreeMap<>();
    private boolean isPollQueued;

    Auditor(String name, ClientContext context, Settings settings, Books books) {
        MetricRegistry metrics = new MetricRegistry();
        this.name = name;
        this.loop = context.loop();
        this.books = books;
        Fetcher fetcher = new Fetcher(context.openSession(settings), ConsumerOptions.from(settings), metrics);
        this.assignment =
                new Assignment<>(fetcher, Deserializers.bytes(), Deserializers.bytes(), metrics, this::pollSoon);
        assignment.assign(BankTopics.OUTPUT);
        for (TopicPartition partition : BankTopics.OUTPUT) {
            statements.put(partition, books.addStatement(name, partition));
            assignment.seek(partition, Position.at(0));
        }
    }

    /** An open transaction holds it back, so this also says that none hangs among the acknowledged records. */
    boolean hasCaughtUp() {
        return statements.values().stream().allMatch(Statement::hasCaughtUp);
    }

    private void pollSoon() {
        if (!isPollQueued) {
            isPollQueued = true;
            loop.execute(this::poll);
        }
    }

    private void poll() {
        isPollQueued = false;
        try {
            List<ConsumerRecord<byte[], byte[]>> records = assignment.poll();
            records.forEach(record -> statementOf(record.topicPartition()).saw(record.offset(), record.value()));
            assignment
                    .positions()
                    .forEach((partition, position) -> statementOf(partition).reached(position.offset()));
            if (!records.isEmpty()) {
                pollSoon();
            }
        } catch (ReadException failure) {
            onFailure(failure.partition(), failure);
            pollSoon();
        }
    }

    private void onFailure(TopicPartition partition, ReadException failure) {
        assignment.setPaused(List.of(partition), true);
        if (statementOf(partition).nextOffset() > 0 || !Reader.NOT_FOUND_YET.contains(failure.reason())) {
            books.report(
                    Kind.STUCK,
                    "%s: %s was stopped by %s: %s".formatted(partition, name, failure.reason(), failure.getMessage()));
            return;
        }
        loop.schedule(RETRY_MILLIS, () -> {
            assignment.seek(partition, Position.at(0));
            assignment.setPaused(List.of(partition), false);
        });
    }

    private Statement statementOf(TopicPartition partition) {
        return requireNonNull(statements.get(partition));
    }
}
