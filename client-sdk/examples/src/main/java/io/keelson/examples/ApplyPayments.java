package io.keelson.examples;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.state.Codec;
import io.keelson.state.StatefulProcessor;
import io.keelson.state.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Adds each payment of {@code OutboxRelay} to its account once, however often it was sent, and writes the new balance
 * to {@code balances}. The ids that it has applied commit together with the balances.
 *
 * <p>Give it a folder for its files.
 */
public final class ApplyPayments {
    private static final Store<String, Long> BALANCES = Store.named("balances", Codec.strings(), Codec.longs());

    /** When each id was applied. A real service deletes those that are older than any repeat can be. */
    private static final Store<String, Long> APPLIED = Store.named("applied", Codec.strings(), Codec.longs());

    private ApplyPayments() {}

    public static void main(String[] args) {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        StatefulProcessor.builder(
                        Consumer.builder(cluster, Deserializers.strings(), Deserializers.strings())
                                .groupId("ledger")
                                .sessionTimeout(Duration.ofSeconds(3)),
                        List.of("payments"),
                        Producer.builder(cluster, Serializers.strings(), Serializers.strings()))
                .store(BALANCES)
                .store(APPLIED)
                .stateFolder(Path.of(args.length > 0 ? args[0] : "keelson-state"))
                .build(ApplyPayments::apply)
                .run();
    }

    private static void apply(
            ConsumerRecord<String, String> payment, StatefulProcessor.Context<String, String> context) {
        String account = Objects.requireNonNull(payment.key());
        String[] idAndAmount = Objects.requireNonNull(payment.value()).split(" ", 2);
        String id = idAndAmount[0];
        if (context.store(APPLIED).get(id).isPresent()) {
            System.out.println("dropped a repeat of " + id);
            return;
        }
        long balance = context.store(BALANCES).get(account).orElse(0L) + Long.parseLong(idAndAmount[1]);
        context.store(BALANCES).put(account, balance);
        context.store(APPLIED).put(id, payment.timestampMillis());
        context.send(ProducerRecord.of("balances", account, Long.toString(balance)));
        System.out.println("applied " + id);
    }
}
