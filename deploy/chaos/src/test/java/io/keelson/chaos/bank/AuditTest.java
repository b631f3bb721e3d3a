package io.keelson.chaos.bank;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.chaos.history.Content;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.Values;
import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each test breaks one promise by hand, and requires that the audit names it. */
class AuditTest {
    private static final TopicPartition INPUT = BankTopics.TRANSFERS.get(0);
    private static final long PRODUCER = 5;

    private final History history = new History();
    private final Books books = new Books(history);

    @Test
    void booksWithAnAbortARetryAndTwoTransactionsInDoubtAreClean() {
        acknowledgeTransfers(2);
        transact(Attempt.State.ABORTED, 0);
        List<Posting> retried = transact(Attempt.State.COMMITTED, 0);
        transact(Attempt.State.IN_DOUBT, 1);
        List<Posting> gotThrough = transact(Attempt.State.IN_DOUBT, 1);
        show(retried, gotThrough);

        assertThat(audit()).isEmpty();
    }

    @Test
    void anAcknowledgedTransferThatNeverTookEffectIsLost() {
        acknowledgeTransfers(2);
        show(transact(Attempt.State.COMMITTED, 0));
        transact(Attempt.State.IN_DOUBT, 1);

        assertThat(audit()).contains(Kind.LOST);
    }

    @Test
    void aCommitThatNobodySeesIsLost() {
        transact(Attempt.State.COMMITTED, 0);
        show(List.of());

        assertThat(audit()).containsExactly(Kind.LOST, Kind.VANISHED);
    }

    @Test
    void aTransferInTwoTransactionsThatBothShowIsADuplicate() {
        show(transact(Attempt.State.IN_DOUBT, 0), transact(Attempt.State.COMMITTED, 0));

        assertThat(audit()).containsExactly(Kind.DUPLICATE);
    }

    @Test
    void aDebitWithoutItsCreditIsTornAndChangesTheTotal() {
        List<Posting> postings = transact(Attempt.State.IN_DOUBT, 0);
        show(postings.stream().filter(posting -> posting.amount() < 0).toList());

        assertThat(audit()).containsExactly(Kind.TORN_TRANSACTION, Kind.TOTAL_CHANGED);
    }

    @Test
    void aTransactionThatIsReadWhileOpenIsAnAbortedReadThoughItThenCommits() {
        List<Posting> postings = transact(Attempt.State.OPEN, 0);
        show(postings);
        postings.get(0).attempt().become(Attempt.State.COMMITTED);

        assertThat(audit()).containsExactly(Kind.ABORTED_READ);
    }

    @Test
    void aTransactionThatIsReadAndThenReportedAsAbortedIsAnAbortedRead() {
        List<Posting> postings = transact(Attempt.State.IN_DOUBT, 0);
        show(postings);
        postings.get(0).attempt().become(Attempt.State.ABORTED);

        assertThat(audit()).containsExactly(Kind.ABORTED_READ);
    }

    @Test
    void compactionMayRemoveADebitOnlyForALaterOneThatCommitted() {
        Attempt attempt = books.begin("a teller", List.of(1, 14));
        List<Posting> postings = new ArrayList<>(acknowledged(attempt, Attempt.State.COMMITTED));
        List<Posting> copies = postings.stream()
                .filter(posting -> posting.partition().equals(BankTopics.LAST_DEBITS))
                .toList();
        assertThat(copies.get(0).account()).isEqualTo(copies.get(1).account());
        acknowledged(books.begin("a teller", List.of(1)), Attempt.State.ABORTED);
        postings.remove(copies.get(0));
        show(postings);
        assertThat(audit()).isEmpty();

        postings.remove(copies.get(1));
        show(postings);
        assertThat(audit()).containsExactly(Kind.VANISHED);
    }

    @Test
    void aRecordThatIsStoredTwiceIsADuplicate() {
        Posting debit = transact(Attempt.State.COMMITTED, 0).get(0);
        Statement statement = books.addStatement("a reader", debit.partition());
        statement.saw(0, debit.value());
        statement.saw(1, debit.value());

        assertThat(audit()).containsExactly(Kind.DUPLICATE);
    }

    @Test
    void aReaderThatIsHeldBackIsStuck() {
        books.addStatement("a reader", transact(Attempt.State.OPEN, 0).get(0).partition());

        assertThat(audit()).containsExactly(Kind.STUCK);
    }

    @Test
    void aReplicaIsJudgedByItsOwnMarkers() {
        Posting debit = transact(Attempt.State.COMMITTED, 0).get(0);
        books.addReplica(1, debit.partition()).sawLog(List.of(batchOf(debit), marker(1, true)));
        assertThat(audit()).isEmpty();

        books.addReplica(2, debit.partition()).sawLog(List.of(batchOf(debit), marker(1, false)));
        assertThat(audit()).containsExactly(Kind.TORN_TRANSACTION);
    }

    @Test
    void aReplicaThatHasOnlyTheMarkerOfALaterTransactionIsStuck() {
        Posting debit = transact(Attempt.State.ABORTED, 0).get(0);
        books.addReplica(1, debit.partition()).sawLog(List.of(batchOf(debit), marker(2, false)));

        assertThat(audit()).containsExactly(Kind.STUCK);
    }

    private void acknowledgeTransfers(int count) {
        for (int offset = 0; offset < count; offset++) {
            int write = history.writes().send("the customer", INPUT, new Content(Content.NO_KEY, Values.MIN_BYTES), 0);
            history.writes().committed(write, OptionalLong.of(offset));
        }
    }

    private List<Posting> transact(Attempt.State state, long inputOffset) {
        return acknowledged(books.begin("a teller", List.of(BankTopics.numberOf(INPUT, inputOffset))), state);
    }

    private List<Posting> acknowledged(Attempt attempt, Attempt.State state) {
        List<Posting> postings = books.post(attempt);
        postings.forEach(posting -> books.acknowledge(posting, books.acknowledgedEndOffset(posting.partition())));
        attempt.become(state);
        return postings;
    }

    private void show(List<Posting> earlier, List<Posting> later) {
        show(Stream.concat(earlier.stream(), later.stream()).toList());
    }

    /** A reader gets to the end of every partition, and sees only these. */
    private void show(List<Posting> postings) {
        for (TopicPartition partition : BankTopics.OUTPUT) {
            Statement statement = books.addStatement("a reader", partition);
            postings.stream()
                    .filter(posting -> posting.partition().equals(partition))
                    .forEach(posting -> statement.saw(posting.offset(), posting.value()));
            statement.reached(Long.MAX_VALUE);
        }
    }

    private Set<Kind> audit() {
        Audit.check(books);
        return history.noticed().counts().keySet();
    }

    private static RecordBatch batchOf(Posting posting) {
        RecordBatch batch = new BatchBuilder(128)
                .add(0, posting.key(), posting.value(), List.of())
                .build(Compression.NONE, PRODUCER, (short) 0, 0);
        batch.stampTransactional();
        batch.stamp(posting.offset(), 0);
        return batch;
    }

    private static RecordBatch marker(int epoch, boolean commits) {
        return new Marker(PRODUCER, (short) epoch, commits, 0, 0, 0, 0).toBatch(0);
    }
}
