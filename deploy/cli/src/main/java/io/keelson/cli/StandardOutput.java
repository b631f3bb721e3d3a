package io.keelson.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/** The process's standard output, unbuffered. Unlike {@code System.out}, it reports a write that fails. */
final class StandardOutput extends OutputStream {
    private static final int FILE_TYPE_BITS = 0xF000;
    private static final int PIPE = 0x1000;
    private static final int SOCKET = 0xC000;

    /** The reader of the pipe, such as {@code head}, has all that it wants. That is no failure. */
    static final class ReaderGoneException extends IOException {
        private static final long serialVersionUID = 1;
    }

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final boolean isPipe = isPipe();

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) throws IOException {
        try {
            out.write(bytes, from, length);
        } catch (IOException cause) {
            throw isPipe
                    ? new ReaderGoneException()
                    : new IOException("Cannot write to standard output: " + cause.getMessage(), cause);
        }
    }

    /** Notices a reader that has left even when there is nothing to write, as at the end of a quiet topic. */
    @Override
    public void flush() throws IOException {
        if (isPipe && pollReportsError()) {
            throw new ReaderGoneException();
        }
    }

    private static boolean isPipe() {
        try {
            int type = (Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE_BITS;
            return type == PIPE || type == SOCKET;
        } catch (IOException | UnsupportedOperationException unknown) {
            return false;
        }
    }

    /** Java 17 has no public way to call poll(2) on a pipe. The jar's manifest opens this one. */
    private static boolean pollReportsError() {
        try {
            Method poll = Class.forName("sun.nio.ch.Net").getDeclaredMethod("pollNow", FileDescriptor.class, int.class);
            return poll.trySetAccessible() && (Integer) poll.invoke(null, FileDescriptor.out, 0) != 0;
        } catch (ReflectiveOperationException unavailable) {
            return false; // The next write finds out.
        }
    }
}
