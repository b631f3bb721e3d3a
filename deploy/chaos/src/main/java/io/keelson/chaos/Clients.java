package io.keelson.chaos;

import static java.util.Objects.requireNonNull;

import io.keelson.chaos.bank.Bank;
import io.keelson.chaos.bank.Books;
import io.keelson.chaos.bank.Premises;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.Values;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.chaos.workload.Load;
import io.keelson.chaos.workload.Reader;
import io.keelson.chaos.workload.Writer;
import io.keelson.client.TopicPartition;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.settings.Catalog;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.tls.Tls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The writers, the readers and the bank of a run, on one loop of their own. The thread that runs the faults calls these
 * methods, and may look at the history and the activity once it has closed this.
 */
final class Clients implements AutoCloseable {
    private static final int RECORDS_PER_SECOND_EACH = 600;
    private static final int MAX_VALUE_BYTES = 200;
    private static final long SEEK_INTERVAL_MILLIS = 2000;
    private static final long SEEK_RECORDS = 10_000;
    private static final int TRANSFERS_PER_SECOND = 30;
    private static final long MEAN_MILLIS_BETWEEN_MISHAPS = 3000;

    /** The last gives up so soon that faults leave it with writes that are refused, and with others in doubt. */
    private static final List<Map<String, String>> WRITER_SETTINGS = List.of(
            Map.of("linger.ms", "0"),
            Map.of("linger.ms", "20", "compression.type", "lz4"),
            Map.of("linger.ms", "10", "compression.type", "gzip", "delivery.timeout.ms", "1000"));

    private final CompletableFuture<Boolean> broken = new CompletableFuture<>();
    private final Dialling dialling;
    private final EventLoops loops;
    private final Loop loop;
    private final long startNanos;
    private final History history = new History();
    private final Books books = new Books(history);
    private final Activity activity = new Activity();
    private final List<Writer> writers = new ArrayList<>();
    private final List<Reader> readers = new ArrayList<>();
    private final Map<String, String> shared;
    private final List<TopicPartition> partitions;
    private final SplittableRandom random;
    private final Consumer<String> troubles;
    private Alarm seeks = Alarm.NONE;
    private @Nullable Bank bank;

    Clients(
            Map<String, String> shared,
            List<TopicPartition> partitions,
            SplittableRandom random,
            Consumer<String> troubles) {
        this.shared = shared;
        this.dialling = Dialling.ofClient(ClientSettings.CATALOG.parse(shared));
        this.loops = EventLoops.start("chaos-clients", 1, true, dialling, broken::completeExceptionally);
        this.loop = loops.loops().get(0);
        this.startNanos = loop.nowNanos();
        this.partitions = partitions;
        this.random = random;
        this.troubles = troubles;
        Topics.ALL.forEach(topic -> history.allowances().allow(topic.name(), topic.settings()));
    }

    void start() {
        run(() -> {
            WRITER_SETTINGS.forEach(this::addWriter);
            addReader("the tailing reader");
            Reader seeker = addReader("the seeking reader");
            seeks = loop.repeat(SEEK_INTERVAL_MILLIS, () -> seeker.seekBack(SEEK_RECORDS));
            Premises premises = new Premises(this::contextOf, settings(ConsumerSettings.CATALOG, Map.of()));
            bank = new Bank(premises, books, TRANSFERS_PER_SECOND, MEAN_MILLIS_BETWEEN_MISHAPS);
        });
    }

    long elapsedMillis() {
        return millisAt(loop.nowNanos());
    }

    /** Whether every writer has committed, in every partition, a write that it sent then or later. */
    boolean haveWrittenSince(long elapsedMillis) {
        long nanos = startNanos + TimeUnit.MILLISECONDS.toNanos(elapsedMillis);
        return ask(() -> writers.stream().allMatch(writer -> writer.hasCommittedEverywhereSince(nanos)));
    }

    int killTellers() {
        return ask(() -> requireNonNull(bank).killTellers());
    }

    void closeBank() {
        run(() -> requireNonNull(bank).close());
    }

    /** What the bank still waits for, as it closes. */
    Optional<String> unfinishedBanking() {
        return ask(() -> requireNonNull(bank).unfinished());
    }

    void stopWriting() {
        run(() -> {
            writers.forEach(Writer::stop);
            seeks.cancel();
            activity.finish(elapsedMillis());
        });
    }

    boolean haveSettled() {
        return ask(() -> writers.stream().allMatch(Writer::isSettled));
    }

    void startFinalRead() {
        run(() -> addReader("the final reader"));
    }

    boolean haveReadEverything() {
        return ask(() -> readers.stream().allMatch(Reader::hasCaughtUp));
    }

    History history() {
        return history;
    }

    Books books() {
        return books;
    }

    Activity activity() {
        return activity;
    }

    @Override
    public void close() {
        loops.close();
        dialling.tls().ifPresent(Tls::close);
    }

    private void addWriter(Map<String, String> given) {
        String name = "writer " + (writers.size() + 1);
        Load load = new Load(partitions, RECORDS_PER_SECOND_EACH, Values.MIN_BYTES, MAX_VALUE_BYTES);
        writers.add(new Writer(
                name,
                contextOf(name),
                settings(ProducerSettings.CATALOG, given),
                load,
                (partition, sentNanos, nowNanos) ->
                        activity.committed(partition, millisAt(nowNanos), (nowNanos - sentNanos) / 1e6)));
    }

    private Reader addReader(String name) {
        Reader reader = new Reader(name, contextOf(name), settings(ConsumerSettings.CATALOG, Map.of()), partitions);
        readers.add(reader);
        return reader;
    }

    private Settings settings(Catalog catalog, Map<String, String> given) {
        Map<String, String> all = new HashMap<>(given);
        all.putAll(shared);
        return catalog.parse(all);
    }

    private ClientContext contextOf(String name) {
        return new ClientContext(
                loop,
                loops.dialer(loop),
                random.split(),
                history,
                trouble -> troubles.accept(name + ": " + trouble.message()));
    }

    private long millisAt(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(nanos - startNanos);
    }

    private void run(Runnable task) {
        ask(() -> {
            task.run();
            return true;
        });
    }

    /** Throws whatever has broken the loop: that is a bug in the SDK or in a workload. */
    private <T> T ask(Supplier<T> question) {
        CompletableFuture<T> answer = CompletableFuture.supplyAsync(question, loop);
        CompletableFuture.anyOf(broken, answer).join();
        return answer.join();
    }
}
