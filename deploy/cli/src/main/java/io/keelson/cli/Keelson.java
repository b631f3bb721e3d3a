package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keelson.bench.BenchException;
import io.keelson.client.KeelsonException;
import io.keelson.model.CannotRunException;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Setting;
import io.keelson.tools.CommandFailedException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The keelson command. It exits with 0 on success, 1 on failure and 2 on wrong usage. */
@Command(
        name = "keelson",
        description = "A replicated, partitioned log for services that cannot lose a write.",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        scope = ScopeType.INHERIT,
        versionProvider = Keelson.Version.class)
public final class Keelson {
    private Keelson() {}

    public static void main(String[] arguments) {
        Terminal terminal = new Terminal(
                new FileInputStream(FileDescriptor.in), new StandardOutput(), new PrintStream(System.err, true, UTF_8));
        System.exit(run(terminal, arguments));
    }

    static int run(Terminal terminal, String... arguments) {
        Optional<Setting<?>> secret = secretIn(arguments);
        if (secret.isPresent()) {
            terminal.say(("%s cannot be an argument, which every user of the machine can see."
                            + " Put it in a file, and give --profile.")
                    .formatted(secret.get()));
            return ExitCode.USAGE;
        }
        return commandsFor(terminal, arguments)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(new PrintWriter(terminal.out(), true, UTF_8))
                .setParameterExceptionHandler((wrong, given) -> reportUsage(terminal, wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> reportFailure(terminal, failure))
                .execute(arguments);
    }

    private static CommandLine commandsFor(Terminal terminal, String... arguments) {
        CommandLine keelson = new CommandLine(new Keelson());
        List<Object> all = List.of(
                new DevCommand(terminal),
                new ServerCommand(),
                new TopicCommand(terminal),
                new ProduceCommand(terminal),
                new ConsumeCommand(terminal),
                new GroupCommand(terminal),
                new DlqCommand(terminal),
                new TransactionCommand(terminal),
                new DoctorCommand(terminal),
                new ClusterCommand(terminal),
                new NodeCommand(terminal),
                new MoveCommand(terminal),
                new QuorumCommand(terminal),
                new UserCommand(terminal),
                new AclCommand(terminal),
                new QuotaCommand(terminal),
                new TlsCommand(terminal),
                new LogCommand(terminal),
                new BenchCommand(terminal),
                new ChaosCommand(terminal),
                new CompletionCommand(terminal, () -> commandsFor(terminal)));
        // Picocli takes a noticeable time over each subcommand, so give it only the one that is asked for.
        List<Object> named = all.stream()
                .filter(command -> arguments.length > 0
                        && command.getClass()
                                .getAnnotation(Command.class)
                                .name()
                                .equals(arguments[0]))
                .toList();
        (named.isEmpty() ? all : named).forEach(keelson::addSubcommand);
        CommandLine topic = keelson.getSubcommands().get("topic");
        if (topic != null) {
            topic.addSubcommand(new CompactCommand(terminal)).addSubcommand(new TrimCommand(terminal));
        }
        return keelson;
    }

    private static Optional<Setting<?>> secretIn(String... arguments) {
        return ClientSettings.CATALOG.all().stream()
                .filter(setting -> setting.isSecret()
                        && Stream.of(arguments)
                                .anyMatch(argument ->
                                        argument.replaceFirst("^--set=", "").startsWith(setting.name() + "=")))
                .findFirst();
    }

    private static int reportUsage(Terminal terminal, ParameterException wrong) {
        CommandLine command = wrong.getCommandLine();
        terminal.say(UserText.escape(String.valueOf(wrong.getMessage())));
        if (wrong instanceof UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()) {
            terminal.say("Did you mean " + unmatched.getSuggestions().get(0) + "?");
        }
        terminal.say(
                command.getSubcommands().isEmpty()
                        ? "Run `" + command.getCommandSpec().qualifiedName() + " --help` to see what it takes."
                        : command.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
        return ExitCode.USAGE;
    }

    /** A failure that is not foreseen here is a bug, and keeps its stack trace. */
    private static int reportFailure(Terminal terminal, Exception thrown) throws Exception {
        Exception failure =
                thrown instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : thrown;
        if (failure instanceof StandardOutput.ReaderGoneException) {
            return ExitCode.OK;
        }
        if (failure instanceof FileSystemException file) {
            String reason =
                    Objects.requireNonNullElse(file.getReason(), file.getClass().getSimpleName());
            terminal.say("Cannot use %s (%s). Check the path and its permissions."
                    .formatted(UserText.quote(String.valueOf(file.getFile())), reason));
        } else if (failure instanceof CommandFailedException
                || failure instanceof BenchException
                || failure instanceof KeelsonException
                || failure instanceof RefusedException
                || failure instanceof CannotRunException
                || failure instanceof IOException) {
            terminal.say(String.valueOf(failure.getMessage()));
        } else {
            throw failure;
        }
        return ExitCode.SOFTWARE;
    }

    /** The version in the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Keelson.class.getPackage().getImplementationVersion();
            return new String[] {"keelson " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
