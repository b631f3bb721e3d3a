package io.keelson.security.sasl;

import java.util.Optional;
import java.util.stream.Stream;

/** A way to log in. */
public enum Mechanism {
    SCRAM_SHA_256,
    SCRAM_SHA_512,
    /** The password itself, so only over TLS. */
    PLAIN,
    /** Kerberos. */
    GSSAPI;

    public static Optional<Mechanism> named(String name) {
        return Stream.of(values())
                .filter(mechanism -> mechanism.toString().equals(name))
                .findFirst();
    }

    /** Its name in SASL. */
    @Override
    public String toString() {
        return name().replace('_', '-');
    }
}
