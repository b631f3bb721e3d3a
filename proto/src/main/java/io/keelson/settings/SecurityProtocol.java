package io.keelson.settings;

/** What a listener speaks, by Kafka's names. */
public enum SecurityProtocol {
    PLAINTEXT,
    /** TLS 1.2 or 1.3. */
    SSL
}
