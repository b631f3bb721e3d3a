package io.keelson.kafka.socket;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** What a client sent cannot be answered, so its connection is closed. The message gives the cause and the remedy. */
final class BadRequestException extends RuntimeException {
    private static final long serialVersionUID = 1;

    @FormatMethod
    BadRequestException(String format, Object... arguments) {
        super(String.format(Locale.ROOT, format, arguments), null, false, false);
    }
}
