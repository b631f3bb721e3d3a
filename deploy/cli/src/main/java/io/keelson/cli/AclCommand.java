package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.keelson.client.Acl;
import io.keelson.client.Admin;
import io.keelson.security.Permissions;
import io.keelson.security.Principals;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The acl subcommands. */
@Command(name = "acl", description = "Grants and revokes rights.")
final class AclCommand {
    private final Terminal terminal;

    AclCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Adds ACLs, and prints them.")
    void add(@Mixin AclChoice choice, @Mixin Connection connection) {
        List<Acl> acls = choice.acls();
        try (Admin admin = connection.admin(terminal)) {
            terminal.report(admin.addAcls(acls), "Added " + Amounts.count(acls.size(), "ACL") + ".");
            terminal.print(text(acls));
        }
    }

    @Command(description = "Removes the ACLs that add would make of the same arguments, and prints them.")
    void remove(@Mixin AclChoice choice, @Mixin Connection connection) {
        List<Acl> acls = choice.acls();
        try (Admin admin = connection.admin(terminal)) {
            Set<Acl> existing = Set.copyOf(admin.listAcls());
            List<Acl> absent =
                    acls.stream().filter(acl -> !existing.contains(acl)).toList();
            if (!absent.isEmpty()) {
                throw new CommandFailedException(
                        "These do not exist, so nothing was removed. Compare them with `keelson acl list`.\n"
                                + text(absent));
            }
            terminal.report(admin.removeAcls(acls), "Removed " + Amounts.count(acls.size(), "ACL") + ".");
            terminal.print(text(acls));
        }
    }

    @Command(description = "Lists the ACLs.")
    void list(
            @Parameters(paramLabel = "PRINCIPAL", arity = "0..1", description = "Only its own, and those for everyone.")
                    @Nullable
                    String principal,
            @Option(names = "--json", description = "Prints a JSON array.") boolean asJson,
            @Mixin Connection connection) {
        try (Admin admin = connection.admin(terminal)) {
            List<Acl> acls = admin.listAcls().stream()
                    .filter(acl -> principal == null
                            || List.of(AclChoice.principalOf(principal), Principals.EVERYONE)
                                    .contains(acl.principal()))
                    .toList();
            terminal.print(asJson ? json(acls) : text(acls));
        }
    }

    private static String text(List<Acl> acls) {
        Table table = new Table("PRINCIPAL", "PERMISSION", "OPERATION", "RESOURCE", "NAME", "PATTERN", "HOST");
        acls.forEach(acl -> table.add(
                acl.principal(),
                acl.isDenial() ? "deny" : "allow",
                Permissions.wordFor(acl.operation()),
                Permissions.wordFor(acl.resource()),
                acl.name(),
                acl.isPrefixed() ? "prefixed" : "literal",
                acl.host()));
        return table.toString();
    }

    private static String json(List<Acl> acls) {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        acls.forEach(acl -> json.addObject()
                .put("principal", acl.principal())
                .put("deny", acl.isDenial())
                .put("operation", Permissions.wordFor(acl.operation()))
                .put("resource", Permissions.wordFor(acl.resource()))
                .put("name", acl.name())
                .put("prefixed", acl.isPrefixed())
                .put("host", acl.host()));
        return Json.text(json);
    }
}
