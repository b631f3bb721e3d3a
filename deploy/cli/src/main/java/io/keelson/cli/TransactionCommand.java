package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.HangingTransaction;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionDescription;
import io.keelson.model.UserText;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The transaction subcommands. */
@Command(name = "transaction", description = "Shows transactions, and aborts them.")
final class TransactionCommand {
    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec command;

    TransactionCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Lists the transactional ids.")
    void list(
            @Option(
                            names = "--hanging",
                            description = "Lists instead the open transactions that no coordinator will end.")
                    boolean isHanging,
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            if (isHanging) {
                printHanging(admin.listHangingTransactions(), asJson);
            } else if (asJson) {
                ArrayNode json = JsonNodeFactory.instance.arrayNode();
                admin.listTransactions().forEach(transaction -> json.add(json(transaction)));
                terminal.print(Json.text(json));
            } else {
                terminal.print(text(admin.listTransactions()));
            }
        }
    }

    @Command(description = "Shows a transactional id, and the partitions of its open transaction.")
    void describe(
            @Parameters(paramLabel = "ID") String id,
            @Option(names = "--json", description = "Prints a JSON object.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            TransactionDescription transaction = admin.describeTransaction(id);
            ObjectNode json = json(transaction);
            ArrayNode partitions = json.putArray("partitions");
            Table table = new Table("TOPIC", "PARTITION");
            for (TopicPartition partition : transaction.partitions()) {
                partitions.addObject().put("topic", partition.topic()).put("partition", partition.partition());
                table.add(partition.topic(), partition.partition());
            }
            terminal.print(
                    asJson
                            ? Json.text(json)
                            : text(List.of(transaction)) + (partitions.isEmpty() ? "" : "\n\n" + table));
        }
    }

    @Command(description = "Aborts the open transaction of a transactional id. Its producer can begin another.")
    void abort(
            @Parameters(paramLabel = "ID", arity = "0..1") @Nullable String id,
            @Option(
                            names = "--hanging",
                            paramLabel = "PRODUCER-ID",
                            converter = Within.Count.class,
                            description = "Aborts instead what `list --hanging` shows for this producer.")
                    @Nullable
                    Long producerId,
            @Mixin Connection connection) {
        if ((id == null) == (producerId == null)) {
            throw new ParameterException(
                    requireNonNull(command).commandLine().getSubcommands().get("abort"),
                    "Give either a transactional id or --hanging.");
        }
        try (Admin admin = connection.admin(terminal)) {
            if (id != null) {
                abortOpen(admin, id);
            } else {
                abortHanging(admin, requireNonNull(producerId));
            }
        }
    }

    private void abortOpen(Admin admin, String id) {
        TransactionDescription transaction = admin.describeTransaction(id);
        if (transaction.state() == TransactionDescription.State.IDLE) {
            throw new CommandFailedException(UserText.quote(id) + " has no transaction open, so nothing was aborted.");
        }
        if (!admin.abortTransaction(transaction)) {
            throw new CommandFailedException("The transaction of " + UserText.quote(id)
                    + " had been committed, or had ended meanwhile, so nothing was aborted.");
        }
        terminal.say("Aborted the transaction of " + UserText.quote(id) + ".");
    }

    private void abortHanging(Admin admin, long producerId) {
        List<HangingTransaction> hanging = admin.listHangingTransactions().stream()
                .filter(transaction -> transaction.producerId() == producerId)
                .toList();
        if (hanging.isEmpty()) {
            throw new CommandFailedException("No transaction of producer " + producerId
                    + " hangs. `keelson transaction list --hanging` shows those that do.");
        }
        for (HangingTransaction transaction : hanging) {
            admin.abortHangingTransaction(transaction);
            terminal.say(
                    "Aborted the transaction of producer " + producerId + " in " + transaction.topicPartition() + ".");
        }
    }

    private void printHanging(List<HangingTransaction> hanging, boolean asJson) {
        Table table = new Table("TOPIC", "PARTITION", "PRODUCER-ID", "EPOCH", "FIRST-OFFSET");
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        for (HangingTransaction each : hanging) {
            TopicPartition partition = each.topicPartition();
            table.add(
                    partition.topic(),
                    partition.partition(),
                    each.producerId(),
                    each.producerEpoch(),
                    each.firstOffset());
            json.addObject()
                    .put("topic", partition.topic())
                    .put("partition", partition.partition())
                    .put("producerId", each.producerId())
                    .put("producerEpoch", each.producerEpoch())
                    .put("firstOffset", GroupReport.boxed(each.firstOffset()));
        }
        terminal.print(asJson ? Json.text(json) : table.toString());
    }

    private static String text(List<TransactionDescription> transactions) {
        Table table = new Table("TRANSACTIONAL-ID", "STATE", "PRODUCER-ID", "EPOCH", "AGE", "TIMEOUT", "COORDINATOR");
        for (TransactionDescription each : transactions) {
            table.add(
                    each.transactionalId(),
                    each.state(),
                    each.producerId(),
                    each.producerEpoch(),
                    each.state() == TransactionDescription.State.IDLE
                            ? ""
                            : Amounts.seconds(each.age().toNanos()),
                    Amounts.seconds(each.timeout().toNanos()),
                    each.coordinator());
        }
        return table.toString();
    }

    private static ObjectNode json(TransactionDescription transaction) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("transactionalId", transaction.transactionalId())
                .put("state", transaction.state().name())
                .put("producerId", transaction.producerId())
                .put("producerEpoch", transaction.producerEpoch())
                .put("ageMillis", transaction.age().toMillis())
                .put("timeoutMillis", transaction.timeout().toMillis())
                .put("coordinator", transaction.coordinator());
    }
}
