package io.keelson.tools;

import io.keelson.client.Consumer;
import io.keelson.client.Producer;
import java.util.Map;

/** Starts clients that act for one user. The settings are beside those of its connection. */
public interface Clients {
    Consumer<byte[], byte[]> consumer(Map<String, String> settings);

    Producer<byte[], byte[]> producer(Map<String, String> settings);
}
