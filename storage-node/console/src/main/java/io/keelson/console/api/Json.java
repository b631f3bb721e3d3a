package io.keelson.console.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.protobuf.ByteString;
import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import io.keelson.model.UserText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes records by the names of their components, in which {@code isUp} becomes {@code up}, as in the JSON
 * of the commands. What is absent is null, and times are in milliseconds.
 */
public final class Json {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .addModule(new SimpleModule()
                    .addSerializer(Optional.class, as(optional -> ((Optional<?>) optional).orElse(null)))
                    .addSerializer(OptionalInt.class, as(number -> number.isPresent() ? number.getAsInt() : null))
                    .addSerializer(OptionalLong.class, as(number -> number.isPresent() ? number.getAsLong() : null))
                    .addSerializer(OptionalDouble.class, as(number -> number.isPresent() ? number.getAsDouble() : null))
                    .addSerializer(Instant.class, as(Instant::toEpochMilli))
                    .addSerializer(Duration.class, as(duration -> duration.toNanos() / 1e6)))
            .propertyNamingStrategy(new BareAdjectives())
            .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private static final class BareAdjectives extends PropertyNamingStrategies.NamingBase {
        private static final long serialVersionUID = 1;

        @Override
        public String translate(String name) {
            return name.matches("is[A-Z].*") ? Character.toLowerCase(name.charAt(2)) + name.substring(3) : name;
        }
    }

    private Json() {}

    public static Response of(int status, Object value) {
        ByteString.Output bytes = ByteString.newOutput();
        try {
            MAPPER.writeValue(bytes, value);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return Response.of(status, "application/json", bytes.toByteString());
    }

    /** The message never repeats a value, which could be a password. */
    public static <T> T read(Request request, Class<T> type) {
        try {
            return required(MAPPER.readValue(request.body().newInput(), type), "a body");
        } catch (IOException wrong) {
            String field = wrong instanceof JsonMappingException mapping
                            && !mapping.getPath().isEmpty()
                    ? " at "
                            + UserText.quote(
                                    String.valueOf(mapping.getPath().get(0).getFieldName()))
                    : "";
            throw new HttpException(
                    400,
                    "The body is wrong%s. Send a JSON object with %s."
                            .formatted(
                                    field,
                                    Stream.of(type.getRecordComponents())
                                            .map(RecordComponent::getName)
                                            .collect(Collectors.joining(", "))));
        }
    }

    public static <T> T required(@Nullable T value, String name) {
        if (value == null) {
            throw new HttpException(400, "The request lacks " + name + ". Add it.");
        }
        return value;
    }

    private static <T> JsonSerializer<T> as(Function<T, @Nullable Object> plain) {
        return new JsonSerializer<>() {
            @Override
            public void serialize(T value, JsonGenerator out, SerializerProvider others) throws IOException {
                others.defaultSerializeValue(plain.apply(value), out);
            }
        };
    }
}
