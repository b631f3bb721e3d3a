package io.keelson.model;

import java.util.HexFormat;

/**
 * Makes text from outside safe to put in a message: it cannot forge a log line, drive a terminal or run on for ever.
 */
public final class UserText {
    private static final int MAX_SHOWN_CHARS = 260;

    private UserText() {}

    /** The text in single quotes, with control characters escaped, and cut if it is long. */
    public static String quote(String text) {
        boolean isLong = text.length() > MAX_SHOWN_CHARS;
        return "'" + escape(isLong ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text) + "'";
    }

    /** The text within the limit. What goes is the middle, which is where a message has its long paths. */
    public static String shorten(String text, int maxChars) {
        int half = (maxChars - "...".length()) / 2;
        return text.length() <= maxChars
                ? text
                : text.substring(0, half) + "..." + text.substring(text.length() - half);
    }

    /** The text with its control and formatting characters written as Java escapes. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (int codePoint : text.codePoints().toArray()) {
            if (isPrintable(codePoint)) {
                escaped.appendCodePoint(codePoint);
            } else {
                for (char unit : Character.toChars(codePoint)) {
                    escaped.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            }
        }
        return escaped.toString();
    }

    private static boolean isPrintable(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            default -> true;
        };
    }
}
