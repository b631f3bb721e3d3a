package io.keelson.kafka.admin;

import io.keelson.proto.v1.AclEntry;
import io.keelson.security.Permissions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects ACLs, in Kafka's terms.
 *
 * @param name null for any, like the principal and the host
 */
record AclFilter(
        byte resource,
        @Nullable String name,
        byte pattern,
        @Nullable String principal,
        @Nullable String host,
        byte operation,
        byte permission) {
    static final byte LITERAL = 3;
    static final byte PREFIXED = 4;
    static final byte DENY = 2;
    static final byte ALLOW = 3;
    static final String CLUSTER_NAME = "kafka-cluster";

    private static final byte ANY = 1;

    /** Selects those that apply to the name, whatever their own pattern. */
    private static final byte MATCH = 2;

    static String nameOf(AclEntry acl) {
        return acl.getResource() == AclEntry.Resource.CLUSTER ? CLUSTER_NAME : acl.getName();
    }

    static byte patternOf(AclEntry acl) {
        return acl.getPrefixed() ? PREFIXED : LITERAL;
    }

    static byte permissionOf(AclEntry acl) {
        return acl.getDeny() ? DENY : ALLOW;
    }

    List<AclEntry> select(List<AclEntry> all) {
        return all.stream()
                .filter(acl -> fits(resource, acl.getResourceValue())
                        && fits(operation, acl.getOperationValue())
                        && fits(permission, permissionOf(acl)))
                .filter(acl -> (principal == null || principal.equals(acl.getPrincipal()))
                        && (host == null || host.equals(acl.getHost())))
                .filter(acl -> pattern == MATCH
                        ? name == null || Permissions.covers(acl, name)
                        : fits(pattern, patternOf(acl)) && (name == null || name.equals(nameOf(acl))))
                .toList();
    }

    private static boolean fits(byte wanted, int value) {
        return wanted == ANY || wanted == value;
    }
}
