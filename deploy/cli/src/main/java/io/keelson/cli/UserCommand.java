package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.keelson.client.Admin;
import io.keelson.client.UserDescription;
import io.keelson.model.UserText;
import io.keelson.security.Passwords;
import io.keelson.tools.CommandFailedException;
import java.io.Console;
import java.io.IOException;
import java.util.Arrays;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The user subcommands. A password is never an argument, since other users of the machine could see that. */
@Command(name = "user", description = "Creates and deletes the users that log in with a password.")
final class UserCommand {
    private final Terminal terminal;

    UserCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Creates a user, with no rights. Asks for its password, or reads that from standard input.")
    void create(@Parameters(paramLabel = "NAME") String name, @Mixin Connection connection) throws IOException {
        try (Admin admin = connection.admin(terminal)) {
            if (exists(admin, name)) {
                throw new CommandFailedException(
                        "There is a user %s already. `keelson user password` gives it a new password."
                                .formatted(UserText.quote(name)));
            }
            terminal.report(
                    admin.setPassword(name, readPassword()),
                    "Created user %s. `keelson acl add` gives it rights.".formatted(UserText.quote(name)));
        }
    }

    @Command(description = "Replaces a user's password, which it reads as create does. Open connections stay.")
    void password(@Parameters(paramLabel = "NAME") String name, @Mixin Connection connection) throws IOException {
        try (Admin admin = connection.admin(terminal)) {
            if (!exists(admin, name)) {
                throw new CommandFailedException("There is no user %s. Check the name with `keelson user list`."
                        .formatted(UserText.quote(name)));
            }
            terminal.report(
                    admin.setPassword(name, readPassword()),
                    "Changed the password of %s.".formatted(UserText.quote(name)));
        }
    }

    @Command(description = "Deletes a user, and ends its connections.")
    void delete(@Parameters(paramLabel = "NAME") String name, @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.deleteUser(name), "Deleted user %s.".formatted(UserText.quote(name)));
        }
    }

    @Command(description = "Lists the users.")
    void list(
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        Table table = new Table("USER", "MECHANISMS");
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        try (Admin admin = connection.admin(terminal)) {
            for (UserDescription user : admin.listUsers()) {
                table.add(user.name(), user.mechanisms());
                user.mechanisms()
                        .forEach(json.addObject().put("name", user.name()).putArray("mechanisms")::add);
            }
        }
        terminal.print(asJson ? Json.text(json) : table.toString());
    }

    private static boolean exists(Admin admin, String name) {
        return admin.listUsers().stream().anyMatch(user -> user.name().equals(name));
    }

    @SuppressWarnings("SystemConsoleNull") // It is null on Java 17.
    private String readPassword() throws IOException {
        if (!Terminal.isInteractive("in")) {
            return Passwords.read(terminal.in());
        }
        Console console = System.console();
        if (console == null) {
            throw new CommandFailedException("The password would be shown as you type it. Leave the output"
                    + " unredirected, or pipe the password in.");
        }
        char[] first = console.readPassword("Password: ");
        if (first == null || !Arrays.equals(first, console.readPassword("Once more: "))) {
            throw new CommandFailedException("The two differ, so nothing was changed. Try again.");
        }
        return new String(first);
    }
}
