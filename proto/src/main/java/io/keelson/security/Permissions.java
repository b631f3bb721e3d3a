package io.keelson.security;

import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A set of ACLs, and what they allow: whatever one allows and none denies. Immutable. */
public final class Permissions {
    /** As a name or a host. */
    public static final String ANY = "*";

    public static final Comparator<AclEntry> ORDER = Comparator.comparing(AclEntry::getPrincipal)
            .thenComparing(AclEntry::getResourceValue)
            .thenComparing(AclEntry::getName)
            .thenComparing(AclEntry::getPrefixed)
            .thenComparing(AclEntry::getOperationValue)
            .thenComparing(AclEntry::getHost)
            .thenComparing(AclEntry::getDeny);

    public static final Permissions NONE = new Permissions(List.of());

    /** The name is empty for those that are prefixed or for any. */
    private record Shelf(String principal, Resource resource, String name) {}

    private final List<AclEntry> all;
    private final Map<Shelf, List<AclEntry>> shelves = new HashMap<>();

    public Permissions(Collection<AclEntry> acls) {
        all = acls.stream().sorted(ORDER).toList();
        for (AclEntry acl : all) {
            String name = acl.getPrefixed() || acl.getName().equals(ANY) ? "" : acl.getName();
            shelves.computeIfAbsent(new Shelf(acl.getPrincipal(), acl.getResource(), name), any -> new ArrayList<>())
                    .add(acl);
        }
    }

    /** Those that mean something for a resource of this kind, without ALL. */
    public static List<Operation> operationsOn(Resource resource) {
        return switch (resource) {
            case TOPIC ->
                List.of(
                        Operation.READ,
                        Operation.WRITE,
                        Operation.CREATE,
                        Operation.DELETE,
                        Operation.ALTER,
                        Operation.DESCRIBE,
                        Operation.DESCRIBE_CONFIGS,
                        Operation.ALTER_CONFIGS);
            case GROUP ->
                List.of(
                        Operation.READ,
                        Operation.DELETE,
                        Operation.DESCRIBE,
                        Operation.DESCRIBE_CONFIGS,
                        Operation.ALTER_CONFIGS);
            case CLUSTER ->
                List.of(
                        Operation.CREATE,
                        Operation.ALTER,
                        Operation.DESCRIBE,
                        Operation.CLUSTER_ACTION,
                        Operation.DESCRIBE_CONFIGS,
                        Operation.ALTER_CONFIGS,
                        Operation.IDEMPOTENT_WRITE);
            case TRANSACTIONAL_ID -> List.of(Operation.WRITE, Operation.DESCRIBE);
            case RESOURCE_UNSPECIFIED, UNRECOGNIZED -> List.of();
        };
    }

    /** As commands and messages write an operation or a kind of resource. */
    public static String wordFor(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static boolean covers(AclEntry acl, String name) {
        return acl.getPrefixed()
                ? name.startsWith(acl.getName())
                : acl.getName().equals(name) || acl.getName().equals(ANY);
    }

    /** In {@link #ORDER}. */
    public List<AclEntry> all() {
        return all;
    }

    public boolean contains(AclEntry acl) {
        return Collections.binarySearch(all, acl, ORDER) >= 0;
    }

    public boolean allow(String principal, String host, Operation operation, Resource resource, String name) {
        boolean isAllowed = false;
        for (String holder : List.of(principal, Principals.EVERYONE)) {
            for (String shelf : List.of(name, "")) {
                for (AclEntry acl : shelves.getOrDefault(new Shelf(holder, resource, shelf), List.of())) {
                    if (covers(acl, name)
                            && (acl.getHost().equals(ANY) || acl.getHost().equals(host))
                            && speaksOf(acl, operation)) {
                        if (acl.getDeny()) {
                            return false;
                        }
                        isAllowed = true;
                    }
                }
            }
        }
        return isAllowed;
    }

    /** Whether there is any name for which they allow it. */
    public boolean allowSome(String principal, String host, Operation operation, Resource resource) {
        return all.stream()
                .filter(acl -> acl.getPrincipal().equals(principal)
                        || acl.getPrincipal().equals(Principals.EVERYONE))
                // No ACL has the added character, so with it a prefix stands for the names that none singles out.
                .map(acl -> acl.getPrefixed() ? acl.getName() + "\0" : acl.getName())
                .anyMatch(name -> allow(principal, host, operation, resource, name));
    }

    /** Whoever may use a resource may also describe it. A denial implies nothing. */
    private static boolean speaksOf(AclEntry acl, Operation asked) {
        Operation given = acl.getOperation();
        if (given == asked || given == Operation.ALL) {
            return true;
        }
        return !acl.getDeny()
                && switch (given) {
                    case READ, WRITE, DELETE, ALTER -> asked == Operation.DESCRIBE;
                    case ALTER_CONFIGS -> asked == Operation.DESCRIBE_CONFIGS;
                    default -> false;
                };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Permissions permissions && all.equals(permissions.all);
    }

    @Override
    public int hashCode() {
        return all.hashCode();
    }
}
