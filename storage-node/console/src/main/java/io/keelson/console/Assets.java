package io.keelson.console;

import com.google.protobuf.ByteString;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the console's pages. They hold no data, so anyone may have them. */
final class Assets {
    private static final Pattern NAME = Pattern.compile("/((?:pages/)?[a-z-]+\\.(html|css|js|svg))");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private Assets() {}

    /** Reads from the jar, and so blocks. */
    static Response answer(Request request) {
        Matcher name = NAME.matcher(request.path().equals("/") ? "/index.html" : request.path());
        try (InputStream file = request.method().equals("GET") && name.matches()
                ? Assets.class.getResourceAsStream("web/" + name.group(1))
                : null) {
            return file == null
                    ? Response.text(
                            404,
                            "There is no %s. The console is at /, and docs/console.md lists the routes."
                                    .formatted(request))
                    : Response.of(200, TYPES.get(name.group(2)) + "; charset=utf-8", ByteString.readFrom(file));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
