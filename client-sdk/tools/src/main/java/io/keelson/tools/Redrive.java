package io.keelson.tools;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.DeadLetter;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.model.UserText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Sends dead letters back, in transactions that also move the redrive's group past them. Those that are sent are then
 * trimmed away, since a group with no members forgets its offsets in time.
 */
public final class Redrive {
    private static final Set<Reason> LETTERS_FAULT =
            EnumSet.of(Reason.RECORD_TOO_LARGE, Reason.INVALID_REQUEST, Reason.CORRUPT_DATA);

    private final String topic;
    private final Optional<String> target;
    private final Admin admin;
    private final Notices notices;
    private final Map<String, Integer> partitionCounts = new HashMap<>();
    private long sent;

    public Redrive(String topic, Optional<String> target, Admin admin, Notices notices) {
        this.topic = topic;
        this.target = target;
        this.admin = admin;
        this.notices = notices;
    }

    public void run(long limit, Clients clients) {
        partitionsOf(topic);
        target.ifPresent(this::partitionsOf);
        if (target.equals(Optional.of(topic))) {
            throw new CommandFailedException(
                    "The letters are in %s already. Give another topic to --to.".formatted(topic));
        }
        try (Producer<byte[], byte[]> producer = clients.producer(
                Map.of("transactional.id", WaitingLetters.groupOf(topic), "compression.type", "lz4"))) {
            // First, so that the offsets that are read next are not those of a redrive that is still running.
            producer.initTransactions();
            try (WaitingLetters waiting = new WaitingLetters(topic, limit, clients, notices)) {
                try {
                    while (waiting.hasMore()) {
                        send(waiting.take(), producer, waiting.consumer().groupMetadata());
                    }
                } finally {
                    notices.say("Sent back %s from %s.".formatted(Amounts.count(sent, "record"), topic));
                    trim(waiting.consumer());
                }
            }
        }
    }

    /** One that cannot be sent stops the redrive, after those before it. */
    private void send(
            List<ConsumerRecord<byte[], byte[]>> letters, Producer<byte[], byte[]> producer, GroupMetadata group) {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        try {
            letters.forEach(letter -> records.add(recordFor(letter)));
        } finally {
            commit(letters.subList(0, records.size()), records, producer, group);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void commit(
            List<ConsumerRecord<byte[], byte[]>> letters,
            List<ProducerRecord<byte[], byte[]>> records,
            Producer<byte[], byte[]> producer,
            GroupMetadata group) {
        if (letters.isEmpty()) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        letters.forEach(letter -> offsets.put(letter.topicPartition(), OffsetAndMetadata.of(letter.nextPosition())));
        producer.beginTransaction();
        records.forEach(producer::send);
        try {
            producer.sendOffsetsToTransaction(offsets, group);
            producer.commitTransaction();
            sent += letters.size();
        } catch (TransactionAbortedException | OutcomeUnknownException failure) {
            if (failure instanceof OutcomeUnknownException || !LETTERS_FAULT.contains(failure.reason())) {
                // It may yet commit, and the next redrive finds out before it reads.
                throw new CommandFailedException(
                        failure.getMessage() + " It is safe to run the redrive again: no letter is sent twice.");
            }
            producer.abortTransaction();
            if (letters.size() == 1) {
                throw stuck(
                        letters.get(0),
                        "was refused. " + failure.getMessage(),
                        "Or send it elsewhere with --to and --max 1");
            }
            int half = letters.size() / 2;
            commit(letters.subList(0, half), records.subList(0, half), producer, group);
            commit(letters.subList(half, letters.size()), records.subList(half, letters.size()), producer, group);
        }
    }

    private ProducerRecord<byte[], byte[]> recordFor(ConsumerRecord<byte[], byte[]> record) {
        DeadLetter letter = DeadLetter.from(record)
                .orElseThrow(() -> stuck(record, "is no dead letter.", "Check the topic's name"));
        if (target.isPresent()) {
            return letter.redrivenTo(target.get());
        }
        TopicPartition origin = letter.original().partition();
        try {
            if (origin.partition() < partitionsOf(origin.topic())) {
                return letter.redriven();
            }
        } catch (KeelsonException failure) {
            if (failure.reason() != Reason.UNKNOWN_TOPIC && failure.reason() != Reason.INVALID_TOPIC_NAME) {
                throw failure;
            }
        }
        throw stuck(
                record,
                "came from %s, which no longer exists.".formatted(UserText.quote(origin.toString())),
                "Send it elsewhere with --to and --max 1");
    }

    private CommandFailedException stuck(ConsumerRecord<?, ?> record, String cause, String remedy) {
        return new CommandFailedException(
                ("The record of %s at offset %d %s %s, or discard it with `keelson topic trim %s"
                                + " --partition %d --before %d`.")
                        .formatted(
                                record.topicPartition(),
                                record.offset(),
                                cause,
                                remedy,
                                topic,
                                record.partition(),
                                record.offset() + 1));
    }

    /** Unlike a producer, this never creates the topic. */
    private int partitionsOf(String name) {
        return partitionCounts.computeIfAbsent(
                name, unknown -> admin.describeTopic(name).partitions().size());
    }

    private void trim(Consumer<?, ?> consumer) {
        try {
            Map<TopicPartition, Long> ends = new HashMap<>();
            consumer.committed(consumer.assignment()).forEach((partition, next) -> ends.put(partition, next.offset()));
            if (!ends.isEmpty()) {
                admin.trim(ends);
            }
        } catch (KeelsonException failure) {
            notices.say("Warning: the letters that were sent are still in the topic, and would be sent again after"
                    + " offsets.retention.minutes. Run the redrive again with --max 0 to delete them. "
                    + failure.getMessage());
        }
    }
}
