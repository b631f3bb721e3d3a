package io.keelson.tools;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Numbers as a person reads them. */
public final class Amounts {
    private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB", "PB", "EB");

    private Amounts() {}

    /** In powers of 1000. */
    public static String size(long bytes) {
        if (Math.abs(bytes) < 1000) {
            return bytes + " B";
        }
        double scaled = bytes / 1000.0;
        int unit = 0;
        for (; Math.abs(scaled) >= 999.95; unit++) {
            scaled /= 1000;
        }
        return String.format(Locale.ROOT, "%.1f %s", scaled, UNITS.get(unit));
    }

    /** In the largest unit that gives a whole number. */
    public static String period(long millis) {
        for (TimeUnit unit : List.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES, TimeUnit.SECONDS)) {
            if (millis > 0 && millis % unit.toMillis(1) == 0) {
                String plural = unit.name().toLowerCase(Locale.ROOT);
                return count(millis / unit.toMillis(1), plural.substring(0, plural.length() - 1));
            }
        }
        return count(millis, "millisecond");
    }

    public static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.1f s", nanos / 1e9);
    }

    public static String percent(double share) {
        return Math.round(100 * share) + "%";
    }

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }
}
