package io.keelson.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.produce.ProducerOptions;
import io.keelson.client.threaded.ClientSetup;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.serialization.UUIDSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetupTest {
    /** A serializer that settings can name. */
    public static final class Shouting implements Serializer<String> {
        @Override
        public byte[] serialize(String topic, String value) {
            return value.toUpperCase(Locale.ROOT).getBytes(UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "lingr.ms=1|The nearest is linger.ms",
                "acks=2|one of all, -1, 1, 0",
                "acks=1;enable.idempotence=true|enable.idempotence needs acks=all",
                "max.in.flight.requests.per.connection=33|from 1 to 32",
                "linger.ms=9;delivery.timeout.ms=9|must be more than linger.ms",
                "bootstrap.servers=localhost|host:port",
                "value.serializer=java.lang.String|implements io.keelson.client.Serializer",
                "value.serializer=strnig|bytes, string, integer, long, uuid"
            })
    void aWrongSettingIsRefusedWithItsRemedy(String lines, String remedy) throws IOException {
        Properties settings =
                load("bootstrap.servers=127.0.0.1:1;key.serializer=string;value.serializer=bytes;" + lines);

        assertThatThrownBy(() -> Producer.create(settings))
                .isInstanceOfSatisfying(
                        KeelsonException.class,
                        refused -> assertThat(refused.reason()).isEqualTo(Reason.INVALID_SETTING))
                .hasMessageContaining(remedy);
    }

    @Test
    void aRequiredSettingIsAskedFor() {
        assertThatThrownBy(() -> Admin.create(new Properties())).hasMessageStartingWith("bootstrap.servers is not set");
        assertThatThrownBy(() -> Consumer.create(load("bootstrap.servers=127.0.0.1:1")))
                .hasMessageStartingWith("key.deserializer is not set");
    }

    @Test
    void propertiesMayHaveAByteOrderMarkDefaultsAndValuesThatAreNotText() throws IOException {
        Properties settings = new Properties(load("\uFEFF# A comment;acks=1 "));
        settings.putAll(load("\uFEFFlinger.ms=7"));
        settings.put("bootstrap.servers", List.of("a:1", "b:2"));
        settings.put("key.serializer", Shouting.class);

        Settings parsed = ClientSetup.parse(ProducerSettings.CATALOG, new AdminBuilder().setAll(settings).settings);

        assertThat(parsed.get(ClientSettings.BOOTSTRAP_SERVERS)).hasSize(2);
        assertThat(ProducerOptions.from(parsed))
                .matches(options ->
                        options.acks() == Acks.LEADER && options.lingerMillis() == 7 && !options.isIdempotent());
        assertThat(ClientSetup.serializer(null, parsed, ProducerSettings.KEY_SERIALIZER))
                .isInstanceOf(Shouting.class);
    }

    @Test
    void theUsualTypesAreEncodedAsKafkaDoesAndAnswerToItsClassNames() {
        verifyAgainst(new StringSerializer(), "gr\u00fc\u00dfe");
        verifyAgainst(new IntegerSerializer(), -123_456);
        verifyAgainst(new LongSerializer(), Long.MIN_VALUE + 7);
        verifyAgainst(new UUIDSerializer(), new UUID(1, -2));
        assertThatThrownBy(() -> Deserializers.longs().deserialize("t", new byte[9]))
                .hasMessageContaining("8 bytes");
    }

    private static <T> void verifyAgainst(org.apache.kafka.common.serialization.Serializer<T> kafka, T value) {
        String name = kafka.getClass().getName();
        Serializer<T> writer = ClientSetup.serializer(
                null, ProducerSettings.CATALOG.parse(Map.of("key.serializer", name)), ProducerSettings.KEY_SERIALIZER);
        Deserializer<T> reader = ClientSetup.deserializer(
                null,
                ConsumerSettings.CATALOG.parse(Map.of("key.deserializer", name.replace("Serializer", "Deserializer"))),
                ConsumerSettings.KEY_DESERIALIZER);

        assertThat(writer.serialize("t", value)).isEqualTo(kafka.serialize("t", value));
        assertThat(reader.deserialize("t", kafka.serialize("t", value))).isEqualTo(value);
    }

    private static Properties load(String lines) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(lines.replace(";", "\r\n")));
        return properties;
    }
}
