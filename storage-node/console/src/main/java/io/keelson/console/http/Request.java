package io.keelson.console.http;

import com.google.protobuf.ByteString;
import io.keelson.model.UserText;
import io.keelson.wire.Line;
import java.util.Map;
import java.util.Optional;

/**
 * A whole request. Any thread may read it.
 *
 * @param headers by their names in lower case
 * @param line its connection
 */
public record Request(
        String method,
        String path,
        Map<String, String> query,
        Map<String, String> headers,
        ByteString body,
        Line line) {
    /** Empty text if there is none. */
    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    public String parameter(String name) {
        return findParameter(name)
                .orElseThrow(() -> new HttpException(400, "The request lacks " + name + ". Add it to the query."));
    }

    public Optional<String> findParameter(String name) {
        return Optional.ofNullable(query.get(name)).filter(value -> !value.isEmpty());
    }

    /** Leaves the secrets out. */
    @Override
    public String toString() {
        return method + " " + UserText.quote(path);
    }
}
