package io.keelson.bench;

import java.util.Map;

/** What to write, and where. The topic must be empty, and nothing else may write to it. */
public record Workload(Clients clients, String topic, Map<String, String> producerSettings, Payloads payloads) {
    Clients.Writer writer() {
        return clients.writer(topic, producerSettings);
    }

    Clients.Reader reader() {
        return clients.reader(topic);
    }
}
