package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A process, with its output in files so that it never blocks on a pipe. */
public final class Run {
    private final List<String> command;
    private final Process process;
    private final Path outFile;
    private final Path errFile;

    private Run(List<String> command, Process process, Path outFile, Path errFile) {
        this.command = command;
        this.process = process;
        this.outFile = outFile;
        this.errFile = errFile;
    }

    static Run start(ProcessBuilder builder, Path outFile, Path errFile) {
        try {
            Process process = builder.redirectOutput(outFile.toFile())
                    .redirectError(errFile.toFile())
                    .start();
            return new Run(builder.command(), process, outFile, errFile);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    /** Writes to standard input, and leaves it open. */
    public Run type(String text) throws IOException {
        process.getOutputStream().write(text.getBytes(UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    /** Writes all of standard input. */
    public Run feed(String text) throws IOException {
        type(text).process.getOutputStream().close();
        return this;
    }

    public Run succeeds() {
        return exitsWith(0);
    }

    /** Fails as a user should see it: with status 1, these words on standard error, and no stack trace. */
    Run failsWith(String... words) {
        assertThat(exitsWith(1).err()).contains(words).doesNotContain("\tat ", "Exception");
        return this;
    }

    public Run exitsWith(int status) {
        awaitExit();
        assertThat(process.exitValue())
                .as(() -> "the exit status of %s, which said: %s%s".formatted(this, err(), endOf(out())))
                .isEqualTo(status);
        return this;
    }

    public Run awaitOut(String words) {
        await(this + " prints " + words)
                .failFast("it ended", () -> !isAlive() && !out().contains(words))
                .until(() -> out().contains(words));
        return this;
    }

    public Run awaitErr(String words) {
        await(this + " says " + words)
                .failFast("it ended", () -> !isAlive() && !err().contains(words))
                .until(() -> err().contains(words));
        return this;
    }

    public String out() {
        return read(outFile);
    }

    public String err() {
        return read(errFile);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    /** Sends SIGTERM, and waits. */
    public Run terminate() {
        handle().destroy();
        awaitExit();
        return this;
    }

    /** Sends SIGKILL to the process and to those that it started, and waits. */
    public void kill() {
        if (isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            process.onExit().join();
        }
    }

    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static String endOf(String text) {
        return text.substring(Math.max(0, text.length() - 2000));
    }

    private void awaitExit() {
        await(this + " ends").until(() -> !isAlive());
    }

    @Override
    public String toString() {
        return String.join(" ", command);
    }
}
