package io.keelson.examples;

import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.Serializers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/**
 * Sends the payments in an outbox to the topic {@code payments}. The outbox is a folder, which stands for a table that
 * the application fills in its own database transaction. A file's name is the payment's id, and it holds an account and
 * an amount, such as {@code ann 500}.
 *
 * <p>A payment leaves the outbox only once it is acknowledged. So after a crash or an unknown outcome it is sent again,
 * and may be in the topic twice. {@code ApplyPayments} drops the repeat by its id.
 *
 * <p>Give it the folder, and {@code crash-sending=ID} to have it die between that send and its acknowledgement.
 */
public final class OutboxRelay {
    private OutboxRelay() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        try (Producer<String, String> producer = Producer.builder(cluster, Serializers.strings(), Serializers.strings())
                        .build();
                Stream<Path> outbox = Files.list(Path.of(args.length > 0 ? args[0] : "outbox"))) {
            for (Path payment : outbox.sorted().toList()) {
                String id = payment.getFileName().toString();
                String[] accountAndAmount = Files.readString(payment).strip().split(" ", 2);
                // The key brings all of an account's payments, and their repeats, to one partition.
                ProducerRecord<String, String> record =
                        ProducerRecord.of("payments", accountAndAmount[0], id + " " + accountAndAmount[1]);
                while (!isAcknowledged(producer.send(record), List.of(args).contains("crash-sending=" + id))) {
                    Thread.sleep(1000);
                }
                Files.delete(payment);
                System.out.println("sent " + id);
            }
        }
    }

    private static boolean isAcknowledged(CompletableFuture<Receipt> send, boolean crashes) {
        if (crashes) {
            // The worst moment: it is in the log, and the relay has yet to learn that.
            send.whenComplete((receipt, failure) -> Runtime.getRuntime().halt(9))
                    .join();
        }
        try {
            send.join();
            return true;
        } catch (CompletionException failed) {
            if (failed.getCause() instanceof OutcomeUnknownException unknown) {
                System.out.println("sending again, which may repeat it: " + unknown.getMessage());
                return false;
            }
            throw failed; // It is certainly not written, and stays in the outbox for the next run.
        }
    }
}
