package io.keelson.console.http;

import com.google.protobuf.ByteString;
import java.util.Map;
import java.util.TreeMap;

/** A whole response. */
public record Response(int status, Map<String, String> headers, ByteString body) {
    public static Response of(int status, String contentType, ByteString body) {
        return new Response(status, Map.of("content-type", contentType), body);
    }

    /** Every failure is a sentence or two of plain text. */
    public static Response text(int status, String text) {
        return of(status, "text/plain; charset=utf-8", ByteString.copyFromUtf8(text + "\n"));
    }

    public Response with(String header, String value) {
        Map<String, String> more = new TreeMap<>(headers);
        more.put(header, value);
        return new Response(status, more, body);
    }
}
