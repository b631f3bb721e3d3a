package io.keelson.wire.grpc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import java.io.IOException;
import java.io.InputStream;

/**
 * Parses the requests of a route, and gives a refusal in the place of one that has too many fields, or is malformed.
 */
final class WaryMarshaller<Q> implements MethodDescriptor.Marshaller<Answer<Q>> {
    private final MethodDescriptor.Marshaller<Q> plain;
    private final int maxFields;

    WaryMarshaller(MethodDescriptor.Marshaller<Q> plain, int maxFields) {
        this.plain = plain;
        this.maxFields = maxFields;
    }

    @Override
    public Answer<Q> parse(InputStream stream) {
        try {
            // Each field takes two bytes or more. gRPC's streams know their length, unless they are compressed.
            if (maxFields == Integer.MAX_VALUE
                    || (stream instanceof KnownLength && stream.available() / 2 <= maxFields)) {
                return Answer.of(plain.parse(stream));
            }
            return parseLarge(stream instanceof KnownLength ? readKnown(stream) : stream.readAllBytes());
        } catch (IOException | StatusRuntimeException malformed) {
            return Answer.refused(new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "The request is too large, or is not of this method's type. Check it against the .proto file."));
        }
    }

    @Override
    public InputStream stream(Answer<Q> request) {
        throw new UnsupportedOperationException("A listener sends no requests");
    }

    @SuppressWarnings("unchecked")
    private Answer<Q> parseLarge(byte[] bytes) throws IOException {
        Message prototype =
                (Message) requireNonNull(((MethodDescriptor.PrototypeMarshaller<Q>) plain).getMessagePrototype());
        if (!FieldCount.isWithin(maxFields, prototype.getDescriptorForType(), bytes)) {
            return Answer.refused(Refusal.of(
                    ErrorCode.INVALID_REQUEST, "The request has more than %d fields. Split it up.", maxFields));
        }
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
        in.enableAliasing(true);
        return Answer.of((Q) prototype.getParserForType().parseFrom(in));
    }

    private static byte[] readKnown(InputStream stream) throws IOException {
        byte[] bytes = new byte[stream.available()];
        stream.readNBytes(bytes, 0, bytes.length);
        return bytes;
    }
}
