package io.keelson.chaos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.dev.DevNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/**
 * One run of a node's process. A shell goes with it, because Java can send neither SIGSTOP nor SIGCONT. That shell also
 * kills the node when its input closes, so no node outlives this process, even if that is killed.
 */
final class Incarnation {
    private static final String MINDER =
            "trap '' INT TERM HUP; while read -r signal; do kill -s \"$signal\" \"$0\"; done; kill -s" + " KILL \"$0\"";
    private static final int TERMINATED_STATUS = 128 + 15;

    private final Process process;
    private final Process minder;
    private final CompletableFuture<?> ended;
    private volatile boolean isKilled;
    private volatile boolean isTerminated;

    /** {@code onEnd} runs on any thread, as soon as the process has ended. */
    Incarnation(DevNode node, Path launcher, Runnable onEnd) throws IOException {
        process = node.launch(launcher);
        try {
            minder = new ProcessBuilder("sh", "-c", MINDER, Long.toString(process.pid()))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException cause) {
            process.destroyForcibly();
            throw cause;
        }
        // Through its handle, which leaves its input open: by now the pid could be another process's.
        ended = process.onExit()
                .thenRun(() -> minder.toHandle().destroyForcibly())
                .thenRun(onEnd);
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** The exit status, if it has ended in a way that no signal of ours explains. */
    OptionalInt ownExitStatus() {
        boolean isExplained = isAlive() || isKilled || (isTerminated && process.exitValue() == TERMINATED_STATUS);
        return isExplained ? OptionalInt.empty() : OptionalInt.of(process.exitValue());
    }

    void kill() {
        if (isAlive()) {
            isKilled = true;
            process.destroyForcibly();
        }
    }

    void terminate() {
        isTerminated |= isAlive();
        process.destroy();
    }

    /** Sends the signal of that name, such as STOP. */
    void signal(String name) {
        try {
            minder.getOutputStream().write((name + "\n").getBytes(UTF_8));
            minder.getOutputStream().flush();
        } catch (IOException cause) {
            if (isAlive()) {
                throw new UncheckedIOException("Cannot send SIG" + name + " to a node", cause);
            }
        }
    }

    /** Waits for a process that has been killed. An interrupt does not end the wait. */
    void awaitEnd() {
        ended.join();
    }
}
