package io.keelson.kit;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Consumer;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.WakeupException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Groups and transactions, on top of the rest. */
abstract class GroupsContract extends RecordsContract {
    private final List<String> heard = new CopyOnWriteArrayList<>();

    @Test
    void theNextMemberGoesOnFromWhatWasCommittedByHandOrOnClose() {
        write(zero, "a", "b", "c");
        Consumer<String, String> manual = member("manual", "enable.auto.commit=false");
        OffsetAndMetadata next = new OffsetAndMetadata(take(manual, 3).get(0).nextPosition(), "note");
        manual.commitSync(Map.of(zero, next));
        assertThat(manual.committed(List.of(zero, one))).isEqualTo(Map.of(zero, next));
        manual.close();

        Consumer<String, String> automatic = member("automatic");
        assertThat(values(automatic, 2)).containsExactly("b", "c");
        automatic.close();

        write(zero, "d");
        assertThat(values(member("last"), 1)).containsExactly("d");
    }

    @Test
    void aPartitionMovesOnlyOnceItsOwnerHasGivenItUpAndCannotBeCommittedThen() {
        Consumer<String, String> first = member("first");
        settle(2, first);
        Consumer<String, String> second = member("second");
        settle(1, first, second);
        assertThat(heard).containsExactly("first got 2", "first gave 1", "second got 1");

        Map<TopicPartition, OffsetAndMetadata> moved =
                Map.of(second.assignment().iterator().next(), OffsetAndMetadata.of(Position.at(0)));
        assertFails(NotWrittenException.class, Reason.PARTITION_NOT_OWNED, () -> first.commitSync(moved));
        assertFails(
                NotWrittenException.class,
                Reason.GROUP_NOT_EMPTY,
                () -> consumer("group.id=" + topic).commitSync(moved));
        CompletableFuture<KeelsonException> outcome = new CompletableFuture<>();
        second.commitAsync(moved, (offsets, failure) -> outcome.complete(failure));
        assertThat(outcome.join()).isNull();

        second.unsubscribe();
        settle(2, first);
        assertThat(heard).endsWith("second gave 1", "first got 1");
    }

    @Test
    void aWakeupThatNoPollHasTakenEndsTheNextCommit() {
        Consumer<String, String> consumer = member("only");
        settle(2, consumer);

        consumer.wakeup();

        assertFails(WakeupException.class, Reason.WOKEN, consumer::commitSync);
        consumer.commitSync();
    }

    @Test
    void aPatternFindsATopicThatComesLater() {
        Consumer<String, String> consumer = consumer("group.id=" + topic);
        consumer.subscribe(Pattern.compile(topic + "(-later)?"));
        settle(2, consumer);

        createTopic(topic + "-later", 1);

        settle(3, consumer);
    }

    @Test
    void aTransactionsRecordsAndOffsetsTakeEffectTogetherOrNotAtAll() {
        Consumer<String, String> member =
                member("member", "enable.auto.commit=false", "isolation.level=read_committed");
        settle(2, member);
        Producer<String, String> producer = transactional();
        for (String value : List.of("aborted", "committed")) {
            producer.beginTransaction();
            producer.send(to(zero, value)).join();
            producer.sendOffsetsToTransaction(
                    Map.of(one, new OffsetAndMetadata(Position.at(0), value)), member.groupMetadata());
            assertThat(member.poll(Duration.ofMillis(50))).isEmpty();
            if (value.equals("aborted")) {
                assertThat(producer.abortTransaction()).isEqualTo(TransactionOutcome.ABORTED);
                assertThat(member.committed(List.of(one))).isEmpty();
            } else {
                producer.commitTransaction();
            }
        }

        assertThat(take(member, 1))
                .singleElement()
                .matches(record -> record.value().equals("committed") && record.offset() == 2);
        assertThat(member.committed(List.of(one)).get(one).metadata()).isEqualTo("committed");
        Consumer<String, String> everything = consumer();
        everything.assign(List.of(zero));
        assertThat(values(everything, 2)).containsExactly("aborted", "committed");
        await("the last marker")
                .until(() -> everything.poll(Duration.ZERO).isEmpty()
                        && everything.position(zero).offset() == 4);
    }

    @Test
    void aFailedSendOrASuccessorPreventsTheCommit() {
        Producer<String, String> producer = transactional();
        producer.beginTransaction();
        producer.send(ProducerRecord.of("typo", "a"));
        assertFails(TransactionAbortedException.class, Reason.UNKNOWN_TOPIC, producer::commitTransaction);
        producer.abortTransaction();

        producer.beginTransaction();
        producer.send(to(zero, "a")).join();
        transactional();
        assertFails(TransactionAbortedException.class, Reason.PRODUCER_FENCED, producer::commitTransaction);
    }

    private Producer<String, String> transactional() {
        Producer<String, String> producer = producer("transactional.id=" + topic);
        producer.initTransactions();
        return producer;
    }

    private Consumer<String, String> member(String name, String... settings) {
        Consumer<String, String> consumer = consumer(Stream.concat(Stream.of("group.id=" + topic), Stream.of(settings))
                .toArray(String[]::new));
        consumer.subscribe(List.of(topic), new RebalanceListener() {
            @Override
            public void onPartitionsAssigned(Set<TopicPartition> partitions) {
                heard.add(name + " got " + partitions.size());
            }

            @Override
            public void onPartitionsRevoked(Set<TopicPartition> partitions) {
                heard.add(name + " gave " + partitions.size());
            }
        });
        return consumer;
    }

    private static void settle(int partitionsEach, Consumer<?, ?>... members) {
        await("a settled group").until(() -> {
            Stream.of(members).forEach(member -> member.poll(Duration.ZERO));
            return Stream.of(members)
                    .allMatch(member ->
                            member.isAssignmentSettled() && member.assignment().size() == partitionsEach);
        });
    }
}
