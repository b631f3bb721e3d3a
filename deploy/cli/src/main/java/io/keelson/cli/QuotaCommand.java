package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.Admin;
import io.keelson.client.Quota;
import io.keelson.client.QuotaHolder;
import io.keelson.security.Principals;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The quota subcommands. */
@Command(name = "quota", description = "Limits how much of each node a user or a client id may use.")
final class QuotaCommand {
    private static final String EACH = "*";

    private final Terminal terminal;

    /** Whom the quota binds. */
    static final class Holder {
        @Spec(Spec.Target.MIXEE)
        private @Nullable CommandSpec command;

        @Option(names = "--user", paramLabel = "NAME", description = "Or '*' for each that has no quota of its own.")
        private @Nullable String user;

        @Option(
                names = "--client-id",
                paramLabel = "ID",
                description = "Or '*' likewise. With --user, only that user's clients.")
        private @Nullable String clientId;

        QuotaHolder get() {
            if ((user == null && clientId == null) || "".equals(user) || "".equals(clientId)) {
                throw new ParameterException(
                        requireNonNull(command).commandLine(),
                        "Give --user, --client-id or both, and neither as empty text.");
            }
            return new QuotaHolder(
                    Optional.ofNullable(user)
                            .map(name -> Principals.isValid(name) ? Principals.nameOf(name) : name)
                            .map(Holder::orDefault),
                    Optional.ofNullable(clientId).map(Holder::orDefault));
        }

        private static String orDefault(String name) {
            return name.equals(EACH) ? QuotaHolder.DEFAULT : name;
        }
    }

    QuotaCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Sets limits. A client that goes faster is slowed down, and gets no error.")
    void set(
            @Parameters(
                            paramLabel = "LIMIT=N",
                            arity = "1..*",
                            description = "producer_byte_rate, consumer_byte_rate or request_rate for"
                                    + " each second, or max_connections.")
                    Map<String, Long> limits,
            @Mixin Holder holder,
            @Mixin Connection connection) {
        Quota quota = new Quota(holder.get(), limits);
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.setQuota(quota), "Set " + Amounts.count(limits.size(), "limit") + ", for each node.");
        }
    }

    @Command(description = "Lifts limits.")
    void remove(
            @Parameters(paramLabel = "LIMIT", arity = "0..*", description = "Default: all that it has.") @Nullable
                    List<String> limits,
            @Mixin Holder holder,
            @Mixin Connection connection) {
        QuotaHolder whom = holder.get();
        try (Admin admin = connection.admin(terminal)) {
            List<String> held = admin.listQuotas().stream()
                    .filter(quota -> quota.holder().equals(whom))
                    .flatMap(quota -> quota.limits().keySet().stream())
                    .toList();
            List<String> lifted = limits == null ? held : limits;
            if (held.isEmpty() || !held.containsAll(lifted)) {
                throw new CommandFailedException(
                        "There is no such quota, so nothing was removed. `keelson quota list` shows them.");
            }
            terminal.report(admin.removeQuota(whom, lifted), "Lifted " + Amounts.count(lifted.size(), "limit") + ".");
        }
    }

    @Command(description = "Lists the quotas.")
    void list(
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        Table table = new Table("USER", "CLIENT ID", "LIMIT", "VALUE");
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        try (Admin admin = connection.admin(terminal)) {
            for (Quota quota : admin.listQuotas()) {
                Optional<String> user = quota.holder().user().map(QuotaCommand::shown);
                Optional<String> clientId = quota.holder().clientId().map(QuotaCommand::shown);
                ObjectNode limits = json.addObject()
                        .put("user", user.orElse(null))
                        .put("clientId", clientId.orElse(null))
                        .putObject("limits");
                quota.limits().forEach((name, limit) -> {
                    table.add(user, clientId, name, limit);
                    limits.put(name, limit);
                });
            }
        }
        terminal.print(asJson ? Json.text(json) : table.toString());
    }

    private static String shown(String name) {
        return name.equals(QuotaHolder.DEFAULT) ? EACH : name;
    }
}
