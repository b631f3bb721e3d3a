package io.keelson.chaos.bank;

import com.codahale.metrics.MetricRegistry;
import io.keelson.chaos.history.Values;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.chaos.workload.Load;
import io.keelson.chaos.workload.Writer;
import io.keelson.client.Deserializers;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.TopicPartition;
import io.keelson.client.admin.CoordinatorQueries;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.group.GroupReader;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Loop;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.ListTransactionsResponse;
import io.keelson.proto.v1.TransactionState;
import io.keelson.settings.Settings;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The whole workload: a customer who sends transfers, the tellers, and auditors. Make it once its {@link BankTopics}
 * exist, and call it on the thread of its premises.
 */
public final class Bank {
    public static final String GROUP = "tellers";

    private static final long INQUIRY_MILLIS = 100;

    private final Premises premises;
    private final Books books;
    private final Loop loop;
    private final Writer customer;
    private final Staff staff;
    private final ClusterSession session;
    private final List<Auditor> auditors = new ArrayList<>();
    private @Nullable String unfinished = "the bank is open";

    /** Opens the bank. */
    public Bank(Premises premises, Books books, int transfersPerSecond, long meanMillisBetweenMishaps) {
        ClientContext office = premises.machines().apply("bank");
        this.premises = premises;
        this.books = books;
        this.loop = office.loop();
        this.session = office.openSession(premises.cluster());
        this.customer = new Writer(
                "the customer",
                office,
                premises.cluster(),
                new Load(BankTopics.TRANSFERS, transfersPerSecond, Values.MIN_BYTES, Values.MIN_BYTES),
                Writer.Listener.NONE);
        this.staff = new Staff(office, premises, books);
        staff.startMishaps(meanMillisBetweenMishaps);
        addAuditor("the tailing auditor");
    }

    /** Kills every teller, and returns how many there were. Others soon take their places. */
    public int killTellers() {
        return staff.killAll();
    }

    /** Ends the mishaps and the transfers, and finishes all work. Call it once the faults are healed. */
    public void close() {
        long healedNanos = loop.nowNanos();
        staff.calm();
        await("a transfer is sent to each partition", () -> customer.hasCommittedEverywhereSince(healedNanos), () -> {
            customer.stop();
            await("every send of a transfer has ended", customer::isSettled, this::awaitOffsets);
        });
    }

    /** What a bank that is closing still waits for. */
    public Optional<String> unfinished() {
        return Optional.ofNullable(unfinished);
    }

    private void awaitOffsets() {
        unfinished = "the group has committed every transfer";
        askForOffsets(() -> {
            staff.retire();
            await("every teller has left", () -> staff.tellers().isEmpty(), this::awaitTransactions);
        });
    }

    private void askForOffsets(Runnable next) {
        GroupReader<byte[], byte[]> onlooker = onlooker();
        inquire(
                (Reply<Map<TopicPartition, OffsetAndMetadata>> reply) ->
                        onlooker.committed(BankTopics.TRANSFERS, reply),
                offsets -> BankTopics.TRANSFERS.stream()
                        .allMatch(input -> offsets.containsKey(input)
                                && offsets.get(input).offset() >= books.acknowledgedEndOffset(input)),
                () -> onlooker.close(next));
    }

    private GroupReader<byte[], byte[]> onlooker() {
        Settings settings = premises.settings(Map.of("group.id", GROUP, "enable.auto.commit", "false"));
        MetricRegistry metrics = new MetricRegistry();
        Fetcher fetcher = new Fetcher(session, ConsumerOptions.from(settings), metrics);
        return new GroupReader<>(
                session,
                GroupOptions.from(settings).orElseThrow(),
                new Assignment<>(fetcher, Deserializers.bytes(), Deserializers.bytes(), metrics, () -> {}),
                metrics,
                () -> {});
    }

    private void awaitTransactions() {
        unfinished = "every transaction has ended";
        inquire(
                (Reply<ListTransactionsResponse> reply) -> new CoordinatorQueries(session)
                        .ask(
                                Route.LIST_TRANSACTIONS,
                                ListTransactionsRequest.getDefaultInstance(),
                                ListTransactionsResponse::getFailure,
                                reply),
                listed -> listed.getTransactionsList().stream()
                        .allMatch(info -> info.getState() == TransactionState.IDLE),
                () -> {
                    unfinished = "no offset of the group is pending";
                    askForOffsets(this::audit);
                });
    }

    private void audit() {
        addAuditor("the final auditor");
        await(
                "the auditors have read everything",
                () -> auditors.stream().allMatch(Auditor::hasCaughtUp),
                () -> unfinished = null);
    }

    private void addAuditor(String name) {
        Settings settings = premises.settings(Map.of("isolation.level", "read_committed", "auto.offset.reset", "none"));
        auditors.add(new Auditor(name, premises.machines().apply("auditor"), settings, books));
    }

    private void await(String what, BooleanSupplier condition, Runnable next) {
        unfinished = what;
        inquire((Reply<Boolean> reply) -> reply.succeed(condition.getAsBoolean()), holds -> holds, next);
    }

    /** Asks until the answer is the right one. */
    private <T> void inquire(Consumer<Reply<T>> question, Predicate<T> isRight, Runnable next) {
        Runnable again = () -> loop.schedule(INQUIRY_MILLIS, () -> inquire(question, isRight, next));
        question.accept(Reply.of(answer -> (isRight.test(answer) ? next : again).run(), failure -> again.run()));
    }
}
