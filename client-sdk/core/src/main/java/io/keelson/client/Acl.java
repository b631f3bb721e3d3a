package io.keelson.client;

/**
 * Allows or denies a principal one operation. A call is allowed if some ACL allows it and none denies it. Start with
 * {@link #allow} or {@link #deny}.
 *
 * @param principal such as {@code User:ann}, or {@code User:*} for everyone
 * @param host the client's IP address, or {@link #ANY}
 * @param name the resource's, or {@link #ANY}, which is also the cluster's
 * @param isPrefixed whether it covers every name that begins with that one
 */
public record Acl(
        String principal,
        boolean isDenial,
        Operation operation,
        Resource resource,
        String name,
        boolean isPrefixed,
        String host) {
    /** Every name, or every host. */
    public static final String ANY = "*";

    /** What an ACL guards. */
    public enum Resource {
        TOPIC,
        GROUP,
        CLUSTER,
        TRANSACTIONAL_ID
    }

    /** What is done to a resource. {@code docs/security.md} says which calls take which. */
    public enum Operation {
        ALL,
        READ,
        WRITE,
        CREATE,
        DELETE,
        ALTER,
        DESCRIBE,
        /** Kept for the sake of Kafka's tools. It opens nothing. */
        CLUSTER_ACTION,
        DESCRIBE_CONFIGS,
        ALTER_CONFIGS,
        IDEMPOTENT_WRITE
    }

    /** Allows it from any host. */
    public static Acl allow(String principal, Operation operation, Resource resource, String name) {
        return new Acl(principal, false, operation, resource, name, false, ANY);
    }

    /** Denies it from any host, whatever else allows it. */
    public static Acl deny(String principal, Operation operation, Resource resource, String name) {
        return new Acl(principal, true, operation, resource, name, false, ANY);
    }

    /** The same for every name that begins with this one's. */
    public Acl prefixed() {
        return new Acl(principal, isDenial, operation, resource, name, true, host);
    }

    /** The same for clients at this IP address alone. */
    public Acl from(String address) {
        return new Acl(principal, isDenial, operation, resource, name, isPrefixed, address);
    }
}
