package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.ChangeResult;
import io.keelson.tools.Notices;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/** A command's three streams. Data goes to {@link #out}, and all else through {@link #say}. Thread-safe. */
final class Terminal implements Notices {
    private static final String ERASE_LINE = "\r\033[K";

    private final InputStream in;
    private final OutputStream out;
    private final PrintStream err;
    private boolean showsStatus;

    Terminal(InputStream in, OutputStream out, PrintStream err) {
        this.in = in;
        this.out = out;
        this.err = err;
    }

    /** Whether a person is at the stream named in, out or err. Java cannot tell, so the launcher says. */
    static boolean isInteractive(String stream) {
        return Boolean.getBoolean("keelson.terminal." + stream);
    }

    InputStream in() {
        return in;
    }

    OutputStream out() {
        return out;
    }

    /** Writes a line of data. If its reader has left, the command goes on, so that its exit status stays true. */
    void print(String line) {
        try {
            out.write((line + "\n").getBytes(UTF_8));
        } catch (StandardOutput.ReaderGoneException ignored) {
            // Nobody wants the line.
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    @Override
    public synchronized void say(String message) {
        clearStatus();
        err.println(message);
    }

    /** Says what was done, and any warnings about it. */
    void report(ChangeResult result, String done) {
        say(done);
        result.warnings().forEach(warning -> say("Warning: " + warning));
    }

    /** Shows a line that the next status or message replaces. */
    synchronized void showStatus(String status) {
        err.print(ERASE_LINE + status);
        err.flush();
        showsStatus = true;
    }

    synchronized void clearStatus() {
        if (showsStatus) {
            err.print(ERASE_LINE);
            err.flush();
            showsStatus = false;
        }
    }
}
