package io.keelson.wire.grpc;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/**
 * Counts the objects that parsing a message would make. One takes two bytes on the wire, and thirty times that after.
 */
final class FieldCount {
    private static final int MAX_DEPTH = 20;

    private final CodedInputStream in;
    private int left;

    private FieldCount(CodedInputStream in, int limit) {
        this.in = in;
        this.left = limit;
    }

    /** @throws IOException if the bytes are no message */
    static boolean isWithin(int limit, Descriptor type, byte[] bytes) throws IOException {
        FieldCount count = new FieldCount(CodedInputStream.newInstance(bytes), limit);
        count.walk(type, 0);
        return count.left >= 0;
    }

    private void walk(Descriptor type, int depth) throws IOException {
        for (int tag = in.readTag(); tag != 0 && left >= 0; tag = in.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            int wireType = WireFormat.getTagWireType(tag);
            if (wireType == WireFormat.WIRETYPE_START_GROUP || depth > MAX_DEPTH) {
                throw new InvalidProtocolBufferException("It nests as no request does.");
            }
            if (field == null || wireType != WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                boolean isPlainNumber = field != null
                        && !field.isRepeated()
                        && wireType == field.getLiteType().getWireType();
                left -= isPlainNumber ? 0 : 1;
                in.skipField(tag);
            } else if (field.getType() == FieldDescriptor.Type.MESSAGE) {
                left--;
                int outer = in.pushLimit(in.readRawVarint32());
                walk(field.getMessageType(), depth + 1);
                in.skipRawBytes(in.getBytesUntilLimit());
                in.popLimit(outer);
            } else {
                int length = in.readRawVarint32();
                in.skipRawBytes(length);
                left -= field.isPackable() ? 1 + length / Long.BYTES : 1;
            }
        }
    }
}
