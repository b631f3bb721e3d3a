package io.keelson.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A name and a value that travel with a record. Names may repeat. The array is not copied: do not change it. */
@SuppressWarnings("ArrayRecordComponent")
public record Header(String name, byte @Nullable [] value) {
    public Header {
        requireNonNull(name, "name");
    }

    /** A header whose value is text, in UTF-8. */
    public static Header of(String name, String value) {
        return new Header(name, value.getBytes(UTF_8));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Header header && name.equals(header.name) && Arrays.equals(value, header.value);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return name + "=" + (value == null ? "null" : new String(value, UTF_8));
    }
}
