package io.keelson.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a listener is. The host is resolved afresh for each connection. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):(\\d{1,5})");

    /**
     * Reads {@code host:port} or {@code [IPv6 address]:port}.
     *
     * @throws IllegalArgumentException if the text has another form
     */
    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException(
                    UserText.quote(text) + " is not an address. Write host:port, with a port from 1 to 65535.");
        }
        return new Address(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
