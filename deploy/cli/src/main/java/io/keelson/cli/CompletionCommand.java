package io.keelson.cli;

import java.util.function.Supplier;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Prints the script that completes every command's words. */
@Command(name = "completion", description = "Prints Tab completion for Bash and Zsh. Use: source <(keelson completion)")
final class CompletionCommand implements Runnable {
    private final Terminal terminal;
    private final Supplier<CommandLine> whole;

    CompletionCommand(Terminal terminal, Supplier<CommandLine> whole) {
        this.terminal = terminal;
        this.whole = whole;
    }

    @Override
    public void run() {
        terminal.print(AutoComplete.bash("keelson", whole.get()));
    }
}
