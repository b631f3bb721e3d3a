package io.keelson.console;

import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.model.UserText;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps other web pages from using the port through a visitor's browser, even where nobody has to log in. */
final class Perimeter {
    private static final Pattern HOST = Pattern.compile("(\\[[^\\]]*]|[^:]*)(:\\d+)?");
    private static final Pattern IP_ADDRESS = Pattern.compile("\\d+(\\.\\d+){3}|\\[[0-9a-f:.]+]");

    private final Set<String> names = new TreeSet<>(Set.of("localhost"));
    private final boolean wantsTls;

    Perimeter(Settings settings) {
        wantsTls = TlsSettings.protocolOf(ListenerAddress.Name.HTTP, settings).hasTls();
        Stream<String> own = Stream.of(NodeSettings.LISTENERS, NodeSettings.ADVERTISED_LISTENERS)
                .flatMap(setting -> settings.find(setting).stream())
                .flatMap(List::stream)
                .map(listener -> listener.address().host());
        Stream.concat(
                        own,
                        settings.find(NodeSettings.HTTP_ALLOWED_HOSTS).stream().flatMap(List::stream))
                .forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
    }

    /**
     * A page can point its own name at this port, and would then count as the same origin. It cannot so use an address.
     */
    void requireOwnHost(Request request) {
        Matcher host = HOST.matcher(request.header("host").toLowerCase(Locale.ROOT));
        if (!host.matches()
                || !(names.contains(host.group(1))
                        || IP_ADDRESS.matcher(host.group(1)).matches())) {
            throw new HttpException(
                    421,
                    "This node does not answer to the name %s. Use its address, or add the name to http.allowed.hosts."
                            .formatted(UserText.quote(request.header("host"))));
        }
        if (wantsTls && !request.line().isEncrypted()) {
            throw new HttpException(400, "This port speaks only TLS. Begin the address with https.");
        }
    }

    /** Another origin can send JSON only after asking leave, which is never given. The headers are a second lock. */
    static void requireOwnPage(Request request) {
        String origin = request.header("origin");
        boolean isForeign = !Set.of("", "same-origin", "none").contains(request.header("sec-fetch-site"))
                || (!origin.isEmpty()
                        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.header("host")));
        if (isForeign) {
            throw new HttpException(403, "That request comes from another site. Use the console's own pages.");
        }
        if (request.method().equals("POST") && !request.header("content-type").matches("application/json(;.*)?")) {
            throw new HttpException(415, "A change takes a JSON object. Send Content-Type: application/json.");
        }
    }
}
