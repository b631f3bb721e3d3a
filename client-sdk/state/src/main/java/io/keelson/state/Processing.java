package io.keelson.state;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.KeelsonException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.Serializer;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Deadline;
import io.keelson.client.threaded.LoopSetup;
import io.keelson.client.threaded.LoopWork;
import io.keelson.client.threaded.Reach;
import io.keelson.client.threaded.Records;
import io.keelson.client.threaded.ThreadedConsumer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The work of a {@link StatefulProcessor}: one run of it, with its clients and its files. */
final class Processing<K, V, L, W> implements LoopWork<K, V, byte[], byte[]> {
    /** The application's part. */
    record Program<K, V, L, W>(
            Deserializer<K> inputKeys,
            Deserializer<V> inputValues,
            Serializer<L> outputKeys,
            Serializer<W> outputValues,
            StatefulProcessor.Step<K, V, L, W> step) {}

    private final ProcessorOptions options;
    private final Program<K, V, L, W> program;
    private final Deque<Runnable> toClose;
    private final ThreadedConsumer<K, V> consumer;
    private final Tasks tasks;

    /** Takes the output, if that is to stay outside the transaction. */
    private final @Nullable Producer<byte[], byte[]> plain;

    private final Set<Task> touched = new LinkedHashSet<>();
    private final List<CompletableFuture<Receipt>> output = new ArrayList<>();
    private Deadline nextTransaction = Deadline.after(Duration.ZERO);
    private long cachedBytes;
    private boolean hasMetDamage;

    private Processing(
            ProcessorOptions options,
            Program<K, V, L, W> program,
            LoopSetup setup,
            Reach reach,
            Deque<Runnable> toClose) {
        this.options = options;
        this.program = program;
        this.toClose = toClose;
        StateFolder folder = null;
        if (options.stores().stream().anyMatch(Store::isOnDisk)) {
            folder = StateFolder.lock(options.folder().resolve(options.application()));
            toClose.push(folder::close);
        }
        int count;
        try (Admin admin = reach.admin().build()) {
            count = Changelogs.prepare(admin, options);
        }
        Follower follower = new Follower(reach);
        toClose.push(follower::close);
        plain = options.output() == Guarantee.AT_LEAST_ONCE
                ? setup.plainProducer(Serializers.bytes(), Serializers.bytes())
                : null;
        Optional.ofNullable(plain).ifPresent(producer -> toClose.push(() -> producer.close(Duration.ZERO)));
        consumer = setup.consumer(program.inputKeys, program.inputValues);
        tasks = new Tasks(options, count, folder, follower, consumer);
        toClose.push(tasks::close);
        toClose.push(consumer::close);
        Changelogs.requireOffsets(options, count, consumer, reach);
        tasks.takeStock();
    }

    static <K, V, L, W> Processing<K, V, L, W> open(
            ProcessorOptions options, Program<K, V, L, W> program, LoopSetup setup, Reach reach) {
        Deque<Runnable> toClose = new ArrayDeque<>();
        try {
            return new Processing<>(options, program, setup, reach, toClose);
        } catch (RuntimeException failure) {
            closeAll(toClose);
            throw failure;
        }
    }

    @Override
    public Consumer<K, V> consumer() {
        return consumer;
    }

    @Override
    public void onPartitionsAssigned(Set<TopicPartition> partitions) {
        tasks.onAssigned(partitions);
    }

    @Override
    public void onPartitionsRevoked(Set<TopicPartition> partitions) {
        tasks.onRevoked(partitions);
    }

    @Override
    public void onPartitionsLost(Set<TopicPartition> partitions) {
        tasks.onRevoked(partitions);
    }

    @Override
    public Duration beforePoll(Duration longest) {
        return tasks.follow(nextTransaction) ? Duration.ZERO : longest;
    }

    @Override
    public boolean process(ConsumerRecord<K, V> record, ExactlyOnceLoop.Output<byte[], byte[]> transaction) {
        if (touched.isEmpty()) {
            nextTransaction = Deadline.after(tasks.hasBacklog() ? Duration.ZERO : options.commitInterval());
        }
        Task task = tasks.of(record);
        touched.add(task);
        long cachedBefore = task.cachedBytes();
        try {
            task.lendStores(
                    () -> program.step.process(record, new Context(task, plain == null ? transaction : plain::send)));
        } catch (RuntimeException thrown) {
            if (!task.isDamaged()) {
                throw thrown;
            }
        }
        // The function may have caught the exception itself, and gone on without the value.
        hasMetDamage |= task.isDamaged();
        cachedBytes += task.cachedBytes() - cachedBefore;
        return true;
    }

    @Override
    public boolean isFull() {
        boolean isFull = hasMetDamage || cachedBytes >= options.cacheBytes();
        nextTransaction = isFull ? Deadline.after(Duration.ZERO) : nextTransaction;
        return isFull;
    }

    /** It waits for the changelog records, which {@link Task} relies on. */
    @Override
    public void prepare(Producer<byte[], byte[]> producer) {
        if (hasMetDamage) {
            throw new KeelsonException(Reason.UNAVAILABLE, "A store's files are damaged, and it is restored first.");
        }
        touchedStores().forEach(store -> store.sendChanges(producer));
        producer.flush();
        touchedStores().forEach(CachedStore::confirmSends);
        if (touchedStores().anyMatch(CachedStore::hasNewLeader)) {
            throw new KeelsonException(
                    Reason.UNAVAILABLE, "A changelog has a new leader, and its store is checked against it first.");
        }
        if (plain != null) {
            plain.flush();
            output.forEach(Outcomes::of);
        }
    }

    @Override
    public void onEnded(boolean isCommitted) {
        for (Task task : touched) {
            boolean wasInDoubt = task.mustRestore();
            task.stores().forEach(store -> store.onEnded(isCommitted));
            if (wasInDoubt || task.isDamaged()) {
                tasks.restore(task);
            }
        }
        touched.clear();
        output.clear();
        cachedBytes = 0;
        hasMetDamage = false;
    }

    @Override
    public void close() {
        closeAll(toClose);
    }

    private Stream<CachedStore<?, ?>> touchedStores() {
        return touched.stream().flatMap(task -> task.stores().stream());
    }

    private static void closeAll(Deque<Runnable> toClose) {
        if (!toClose.isEmpty()) {
            try {
                toClose.pop().run();
            } finally {
                closeAll(toClose);
            }
        }
    }

    /** What the function is given with one record. */
    private final class Context implements StatefulProcessor.Context<L, W> {
        private final Task task;
        private final ExactlyOnceLoop.Output<byte[], byte[]> sink;

        Context(Task task, ExactlyOnceLoop.Output<byte[], byte[]> sink) {
            this.task = task;
            this.sink = sink;
        }

        @Override
        public <S, T> KeyValueStore<S, T> store(Store<S, T> store) {
            return task.store(store);
        }

        @Override
        public void send(ProducerRecord<L, W> record) {
            CompletableFuture<Receipt> send =
                    sink.send(Records.serialize(record, program.outputKeys, program.outputValues));
            if (plain != null) {
                output.add(send);
            }
        }
    }
}
