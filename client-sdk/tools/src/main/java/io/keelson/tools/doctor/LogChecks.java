package io.keelson.tools.doctor;

import io.keelson.client.Admin;
import io.keelson.client.HangingTransaction;
import io.keelson.client.StorageDescription;
import io.keelson.client.TransactionDescription;
import io.keelson.model.UserText;
import io.keelson.tools.Listing;
import io.keelson.tools.doctor.Finding.Kind;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what keeps logs from being cleaned up, or read to their end. */
final class LogChecks {
    private LogChecks() {}

    static List<Finding> ofCleanup(List<StorageDescription> logs) {
        return logs.stream()
                .filter(log -> !log.obstacles().isEmpty())
                .collect(Collectors.groupingBy(log -> log.topicPartition().topic(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(LogChecks::held)
                .toList();
    }

    static List<Finding> ofTransactions(Admin admin, Duration patience) {
        Stream<Finding> slow = admin.listTransactions().stream()
                .filter(transaction -> transaction.state() == TransactionDescription.State.OPEN
                        && transaction.age().compareTo(patience) > 0)
                .map(LogChecks::slow);
        return Stream.concat(slow, admin.listHangingTransactions().stream().map(LogChecks::hanging))
                .toList();
    }

    private static Finding held(List<StorageDescription> ofOneTopic) {
        StorageDescription first = ofOneTopic.get(0);
        return Finding.of(
                        Kind.CLEANUP_HELD,
                        "The clean-up of %s is held back."
                                .formatted(Listing.of(ofOneTopic.stream()
                                        .map(StorageDescription::topicPartition)
                                        .toList())),
                        first.topicPartition() + ": " + String.join(" ", first.obstacles()),
                        "It goes on by itself once that is mended. To see each partition:")
                .run("topic describe --storage -- %s", first.topicPartition().topic());
    }

    private static Finding slow(TransactionDescription transaction) {
        return Finding.of(
                        Kind.LONG_TRANSACTION,
                        "The transaction of %s holds back read_committed readers and clean-up."
                                .formatted(UserText.quote(transaction.transactionalId())),
                        "It has been open for %d s, and times out at %d s."
                                .formatted(
                                        transaction.age().toSeconds(),
                                        transaction.timeout().toSeconds()),
                        "Look at its producer. If that is stuck, end the transaction:")
                .run("transaction abort -- %s", transaction.transactionalId());
    }

    private static Finding hanging(HangingTransaction transaction) {
        return Finding.of(
                        Kind.HANGING_TRANSACTION,
                        "A transaction hangs in %s, and holds back read_committed readers and clean-up for good."
                                .formatted(transaction.topicPartition()),
                        "No coordinator knows of it any more, as after an unclean election.",
                        "Abort it there:")
                .run("transaction abort --hanging %s", transaction.producerId());
    }
}
