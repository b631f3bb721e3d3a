package io.keelson.settings;

/** What a listener speaks, by Kafka's names. */
public enum SecurityProtocol {
    PLAINTEXT,
    /** TLS 1.2 or 1.3. */
    SSL,
    /** A login, and no encryption. */
    SASL_PLAINTEXT,
    /** A login over TLS. */
    SASL_SSL;

    public boolean hasTls() {
        return this == SSL || this == SASL_SSL;
    }

    public boolean hasLogins() {
        return this == SASL_PLAINTEXT || this == SASL_SSL;
    }
}
