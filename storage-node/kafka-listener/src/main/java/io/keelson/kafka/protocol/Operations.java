package io.keelson.kafka.protocol;

import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.security.Permissions;

/** What a caller may do to a resource, as Kafka's set of bits. */
public final class Operations {
    private static final int NOT_ASKED = Integer.MIN_VALUE;

    private Operations() {}

    public static int onCluster(Caller caller, boolean isAsked) {
        return on(caller, isAsked, Resource.CLUSTER, Permissions.ANY);
    }

    public static int onTopic(Caller caller, boolean isAsked, String name) {
        return on(caller, isAsked, Resource.TOPIC, name);
    }

    public static int onGroup(Caller caller, boolean isAsked, String name) {
        return on(caller, isAsked, Resource.GROUP, name);
    }

    private static int on(Caller caller, boolean isAsked, Resource resource, String name) {
        return isAsked
                ? Permissions.operationsOn(resource).stream()
                        .filter(operation -> caller.broker().access().may(operation, resource, name))
                        .mapToInt(operation -> 1 << operation.getNumber())
                        .sum()
                : NOT_ASKED;
    }
}
