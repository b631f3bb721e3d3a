package io.keelson.kafka.socket;

import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.UserText;
import io.netty.buffer.ByteBuf;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * One request, decoded and ready to start.
 *
 * @param weightBytes about how much memory it takes
 */
record Request(RequestHeader header, long weightBytes, BiConsumer<Caller, Consumer<ApiMessage>> work) {
    /** @throws BadRequestException if the frame is no request that is served */
    static Request decode(ByteBuf frame, Map<Integer, Api<?, ?>> apis) {
        FrameReader reader = new FrameReader(frame);
        int key = reader.readShort();
        short version = reader.readShort();
        int correlationId = reader.readInt();
        Api<?, ?> api = apis.get(key);
        if (api == null) {
            throw new BadRequestException(
                    "It used API key %d, which is not served. docs/kafka.md lists those that are.", key);
        }
        if (key == Api.API_VERSIONS && !api.serves(version)) {
            return offerOfVersions(api, correlationId);
        }
        if (!api.serves(version)) {
            throw new BadRequestException(
                    "It used version %d of %s, and %d to %d are served. Let it negotiate, or upgrade it.",
                    version, api.name(), api.minVersion(), api.maxVersion());
        }
        try {
            RequestHeader header = new RequestHeader(api, version, correlationId, readClientId(reader));
            if (version >= api.firstFlexibleVersion()) {
                skipTags(reader);
            }
            return readBody(api, header, reader);
        } catch (BadRequestException tooLarge) {
            throw tooLarge;
        } catch (RuntimeException malformed) {
            // The message classes report bad input with all manner of unchecked exceptions.
            throw new BadRequestException(
                    "Its %s request of version %d is malformed: %s. Check what encodes it.",
                    api.name(), version, UserText.quote(String.valueOf(malformed.getMessage())));
        }
    }

    boolean isProduce() {
        return header.api().key() == Api.PRODUCE;
    }

    private static <Q extends ApiMessage, R extends ApiMessage> Request readBody(
            Api<Q, R> api, RequestHeader header, FrameReader reader) {
        Q body = api.blank().get();
        body.read(reader, header.version());
        return new Request(
                header, reader.weightBytes(), (caller, reply) -> api.handler().handle(caller, body, reply::accept));
    }

    /** A client that is newer than the node is told, in the oldest layout, which versions it may try instead. */
    private static Request offerOfVersions(Api<?, ?> api, int correlationId) {
        ApiVersionsResponseData offer =
                new ApiVersionsResponseData().setErrorCode(KafkaError.UNSUPPORTED_VERSION.code());
        offer.apiKeys()
                .add(new ApiVersion()
                        .setApiKey((short) api.key())
                        .setMinVersion((short) api.minVersion())
                        .setMaxVersion((short) api.maxVersion()));
        return new Request(
                new RequestHeader(api, (short) 0, correlationId, ""), 0, (caller, reply) -> reply.accept(offer));
    }

    /** Its length takes two bytes even in the flexible versions. */
    private static String readClientId(FrameReader reader) {
        short length = reader.readShort();
        return length < 0 ? "" : reader.readString(length);
    }

    private static void skipTags(FrameReader reader) {
        for (int left = reader.readUnsignedVarint(); left > 0; left--) {
            reader.readUnsignedVarint();
            reader.readArray(reader.readUnsignedVarint());
        }
    }
}
