package io.keelson.batch;

import com.google.protobuf.ByteOutput;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Gets at the array of a message's bytes. The JDK copies a read-only view piece by piece to compute its checksum. */
final class Unwrapping extends ByteOutput {
    private final List<ByteBuffer> pieces = new ArrayList<>(1);

    private Unwrapping() {}

    /** Not a copy, unless they lie in several pieces. Do not write to them. */
    static ByteBuffer viewOf(ByteString bytes) {
        Unwrapping output = new Unwrapping();
        try {
            UnsafeByteOperations.unsafeWriteTo(bytes, output);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return output.pieces.size() == 1 ? output.pieces.get(0) : ByteBuffer.wrap(bytes.toByteArray());
    }

    @Override
    public void writeLazy(byte[] array, int offset, int length) {
        writeLazy(ByteBuffer.wrap(array, offset, length));
    }

    @Override
    public void writeLazy(ByteBuffer piece) {
        pieces.add(piece);
    }

    @Override
    public void write(byte value) {
        writeLazy(new byte[] {value}, 0, 1);
    }

    @Override
    public void write(byte[] array, int offset, int length) {
        write(ByteBuffer.wrap(array, offset, length));
    }

    @Override
    public void write(ByteBuffer borrowed) {
        writeLazy(ByteBuffer.allocate(borrowed.remaining()).put(borrowed).flip());
    }
}
