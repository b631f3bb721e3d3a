package io.keelson.chaos.bank;

import static io.keelson.model.Invariant.check;

import com.codahale.metrics.MetricRegistry;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.group.GroupReader;
import io.keelson.client.group.Subscription;
import io.keelson.client.produce.OutgoingRecord;
import io.keelson.client.produce.ProducerCore;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.client.produce.TopicBuffer;
import io.keelson.client.produce.Transaction;
import io.keelson.client.produce.TransactionCore;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * A member of the bank's group. It keeps the rules of the SDK's exactly-once loop: a transaction holds the output of
 * one poll and the offsets that follow it, its outcome is known before the next poll, and after an abort the consumer
 * goes back. It dawdles between the steps, so that faults find it at each of them.
 */
final class Teller {
    private static final int ABORT_ONE_IN = 6;
    private static final int DAWDLE_ONE_IN = 3;
    private static final long MAX_DAWDLE_MILLIS = 80;
    private static final long RETRY_MILLIS = 50;

    /** No fault excuses any other failure, but being fenced. */
    private static final Set<Reason> PASSING = EnumSet.of(
            Reason.UNREACHABLE,
            Reason.NO_QUORUM,
            Reason.NO_LEADER,
            Reason.NOT_ENOUGH_REPLICAS,
            Reason.UNAVAILABLE,
            Reason.TIMED_OUT,
            Reason.COORDINATOR_UNAVAILABLE,
            Reason.TRANSACTION_ENDED,
            Reason.UNKNOWN_MEMBER,
            Reason.PARTITION_NOT_OWNED);

    private final String name;
    private final Life life;
    private final RandomGenerator random;
    private final Books books;
    private final long timeoutMillis;
    private final BooleanSupplier hasRival;
    private final Assignment<byte[], byte[]> assignment;
    private final GroupReader<byte[], byte[]> group;
    private final TransactionCore transactions;
    private boolean isInitialized;
    private boolean isWorking;
    private boolean isPollQueued;
    private boolean isRetiring;
    private boolean isLeaving;

    /** @param hasRival whether another teller has ever been given its transactional id */
    Teller(String name, ClientContext host, Settings settings, Books books, BooleanSupplier hasRival) {
        MetricRegistry metrics = new MetricRegistry();
        this.name = name;
        this.life = new Life(host.loop(), host.dialer());
        this.random = host.random();
        this.books = books;
        this.timeoutMillis = settings.get(ProducerSettings.MAX_BLOCK_MS);
        this.hasRival = hasRival;
        ClusterSession session =
                new ClientContext(life, life, random, host.history(), host.troubles()).openSession(settings);
        Fetcher fetcher = new Fetcher(session, ConsumerOptions.from(settings), metrics);
        this.assignment =
                new Assignment<>(fetcher, Deserializers.bytes(), Deserializers.bytes(), metrics, this::pollSoon);
        this.group = new GroupReader<>(
                session, GroupOptions.from(settings).orElseThrow(), assignment, metrics, this::pollSoon);
        this.transactions = new ProducerCore(session, ProducerOptions.from(settings), metrics, life, () -> {})
                .transactions()
                .orElseThrow();
        group.subscribe(Subscription.to(List.of(BankTopics.TRANSFERS.get(0).topic())));
        life.execute(this::init);
    }

    Life life() {
        return life;
    }

    /** Whether it holds records that it has neither committed nor given back. */
    boolean isWorking() {
        return isWorking;
    }

    /** It finishes its transaction, leaves the group and ends. */
    void retire() {
        isRetiring = true;
        pollSoon();
    }

    @Override
    public String toString() {
        return name;
    }

    private void init() {
        transactions.init(
                timeoutMillis,
                Reply.of(
                        done -> {
                            isInitialized = true;
                            pollSoon();
                        },
                        failure -> endure(failure, this::init)));
    }

    private void pollSoon() {
        if (!isPollQueued) {
            isPollQueued = true;
            life.execute(this::poll);
        }
    }

    private void poll() {
        isPollQueued = false;
        if (isRetiring && !isWorking) {
            leave();
        }
        if (!isInitialized || isWorking || isLeaving) {
            return;
        }
        try {
            while (group.beginRebalance().isPresent()) {
                books.note(Books.Event.REBALANCE);
                group.endRebalance();
            }
            List<ConsumerRecord<byte[], byte[]>> records = group.poll();
            if (!records.isEmpty()) {
                isWorking = true;
                new Job(records, transactions.begin()).start();
            }
        } catch (KeelsonException failure) {
            endure(failure, this::pollSoon);
        }
    }

    private void endure(KeelsonException failure, Runnable next) {
        if (PASSING.contains(failure.reason())) {
            life.schedule(RETRY_MILLIS, next);
            return;
        }
        if (failure.reason() == Reason.PRODUCER_FENCED && hasRival.getAsBoolean()) {
            books.note(Books.Event.FENCED_TELLER);
        } else {
            books.report(
                    Kind.STUCK, "%s was stopped by %s: %s".formatted(name, failure.reason(), failure.getMessage()));
        }
        leave();
    }

    private void leave() {
        if (!isLeaving) {
            isLeaving = true;
            group.close(() -> life.execute(life::end));
        }
    }

    private void dawdleThen(Runnable step) {
        life.schedule(random.nextInt(DAWDLE_ONE_IN) == 0 ? random.nextLong(MAX_DAWDLE_MILLIS) : 0, step);
    }

    /** The work for one poll. */
    private final class Job {
        private final List<ConsumerRecord<byte[], byte[]>> records;
        private final Transaction transaction;
        private final GroupMetadata member = group.groupMetadata();
        private final Attempt attempt;

        Job(List<ConsumerRecord<byte[], byte[]>> records, Transaction transaction) {
            this.records = records;
            this.transaction = transaction;
            this.attempt = books.begin(
                    name,
                    records.stream()
                            .map(record -> BankTopics.numberOf(record.topicPartition(), record.offset()))
                            .toList());
        }

        void start() {
            dawdleThen(() -> send(new ArrayDeque<>(books.post(attempt))));
        }

        private void send(Deque<Posting> unsent) {
            Posting posting = unsent.poll();
            if (posting == null) {
                dawdleThen(random.nextInt(2 * ABORT_ONE_IN) == 0 ? this::abort : this::sendOffsets);
                return;
            }
            TopicPartition partition = posting.partition();
            Reply<TopicBuffer> found = Reply.of(
                    buffer -> {
                        try {
                            check(buffer.offer(recordOf(posting)), "a transaction fits in the buffer", name);
                            life.execute(() -> send(unsent));
                        } catch (NotWrittenException refused) {
                            onFailure(refused);
                        }
                    },
                    this::onFailure);
            transaction.outbox().lookUp(partition.topic(), partition.partition(), timeoutMillis, found);
        }

        private OutgoingRecord recordOf(Posting posting) {
            return new OutgoingRecord(
                    posting.partition().partition(),
                    life.wallClockMillis(),
                    posting.key(),
                    posting.value(),
                    List.of(),
                    (receipt, failure) -> {
                        if (receipt != null) {
                            books.acknowledge(posting, receipt.offset().orElseThrow());
                        }
                    });
        }

        private void sendOffsets() {
            Map<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
            records.forEach(
                    record -> offsets.put(record.topicPartition(), OffsetAndMetadata.of(record.nextPosition())));
            Runnable next = random.nextInt(2 * ABORT_ONE_IN) == 0 ? this::abort : this::commit;
            transaction.sendOffsets(
                    offsets, member, timeoutMillis, Reply.of(sent -> dawdleThen(next), this::onFailure));
        }

        private void commit() {
            attempt.become(Attempt.State.IN_DOUBT);
            transaction.commit(timeoutMillis, Reply.of(done -> end(TransactionOutcome.COMMITTED), this::onFailure));
        }

        private void abort() {
            transaction.abort(timeoutMillis, Reply.of(this::end, this::onFailure));
        }

        private void onFailure(KeelsonException failure) {
            if (failure instanceof TransactionAbortedException) {
                attempt.become(Attempt.State.ABORTED);
            }
            endure(failure, this::abort);
        }

        private void end(TransactionOutcome outcome) {
            boolean committed = outcome == TransactionOutcome.COMMITTED;
            if (committed && !attempt.mayHaveCommitted()) {
                books.report(Kind.ABORTED_READ, "%s was told that %s has committed".formatted(name, attempt));
            }
            attempt.become(committed ? Attempt.State.COMMITTED : Attempt.State.ABORTED);
            books.note(committed ? Books.Event.COMMIT : Books.Event.ABORT);
            if (!committed) {
                rewind();
            }
            isWorking = false;
            pollSoon();
        }

        private void rewind() {
            Set<TopicPartition> rewound = new HashSet<>();
            for (ConsumerRecord<byte[], byte[]> record : records) {
                if (rewound.add(record.topicPartition())) {
                    assignment.seek(
                            record.topicPartition(),
                            new Position(record.offset(), OptionalInt.empty(), Optional.of(record.topicId())));
                }
            }
        }
    }
}
