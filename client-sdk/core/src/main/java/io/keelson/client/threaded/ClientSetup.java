package io.keelson.client.threaded;

import io.keelson.client.Deserializer;
import io.keelson.client.Deserializers;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.Serializer;
import io.keelson.client.Serializers;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.settings.Catalog;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks what a builder was given. Everything here throws {@link KeelsonException} for a setting that is wrong. */
public final class ClientSetup {
    private static final Pattern KAFKA_CLASS =
            Pattern.compile("org\\.apache\\.kafka\\.common\\.serialization\\.(\\w+?)(?:Serializer|Deserializer)");

    private ClientSetup() {}

    public static Settings parse(Catalog catalog, Map<String, String> given) {
        try {
            Settings settings = catalog.parse(given);
            settings.get(ClientSettings.BOOTSTRAP_SERVERS);
            return settings;
        } catch (RefusedException refused) {
            throw new KeelsonException(Reason.INVALID_SETTING, refused.refusal().message());
        }
    }

    /** Reads the credentials, and the files of TLS. */
    static Dialling dialling(Settings settings) {
        try {
            return Dialling.ofClient(settings);
        } catch (RefusedException refused) {
            throw new KeelsonException(Reason.INVALID_SETTING, refused.refusal().message());
        }
    }

    /** The serializer that the code gave, or else the one that the setting names. */
    @SuppressWarnings("unchecked")
    public static <T> Serializer<T> serializer(
            @Nullable Serializer<T> given, Settings settings, Setting<String> setting) {
        if (given != null) {
            return given;
        }
        String name = nameIn(settings, setting);
        return (Serializer<T>)
                switch (shortNameOf(name)) {
                    case "bytes", "bytearray" -> Serializers.bytes();
                    case "string" -> Serializers.strings();
                    case "integer" -> Serializers.integers();
                    case "long" -> Serializers.longs();
                    case "uuid" -> Serializers.uuids();
                    default -> instantiate(Serializer.class, name, setting);
                };
    }

    /** The deserializer that the code gave, or else the one that the setting names. */
    @SuppressWarnings("unchecked")
    public static <T> Deserializer<T> deserializer(
            @Nullable Deserializer<T> given, Settings settings, Setting<String> setting) {
        if (given != null) {
            return given;
        }
        String name = nameIn(settings, setting);
        return (Deserializer<T>)
                switch (shortNameOf(name)) {
                    case "bytes", "bytearray" -> Deserializers.bytes();
                    case "string" -> Deserializers.strings();
                    case "integer" -> Deserializers.integers();
                    case "long" -> Deserializers.longs();
                    case "uuid" -> Deserializers.uuids();
                    default -> instantiate(Deserializer.class, name, setting);
                };
    }

    private static String nameIn(Settings settings, Setting<String> setting) {
        return settings.find(setting)
                .orElseThrow(() -> new KeelsonException(
                        Reason.INVALID_SETTING,
                        setting + " is not set. Give " + setting.type().description() + "."));
    }

    /** Kafka's own classes stand for ours, so that its properties files work without its jar. */
    private static String shortNameOf(String name) {
        Matcher kafka = KAFKA_CLASS.matcher(name);
        // Kafka's Bytes is a wrapper class, for which byte[] cannot stand in.
        return (kafka.matches() && !kafka.group(1).equals("Bytes") ? kafka.group(1) : name).toLowerCase(Locale.ROOT);
    }

    private static <T> T instantiate(Class<T> type, String name, Setting<String> setting) {
        ClassLoader loader =
                Objects.requireNonNullElse(Thread.currentThread().getContextClassLoader(), type.getClassLoader());
        try {
            return Class.forName(name, false, loader)
                    .asSubclass(type)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException | ClassCastException | LinkageError cause) {
            throw new KeelsonException(
                    Reason.INVALID_SETTING,
                    "%s cannot be %s (%s). Give %s that implements %s and has a public constructor with no arguments."
                            .formatted(
                                    setting,
                                    UserText.quote(name),
                                    cause.getClass().getSimpleName(),
                                    setting.type().description(),
                                    type.getName()),
                    cause);
        }
    }
}
