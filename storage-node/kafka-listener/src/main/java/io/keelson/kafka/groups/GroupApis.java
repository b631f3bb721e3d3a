package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Api;
import java.util.List;

/** The APIs of this package. */
public final class GroupApis {
    public static final List<Api<?, ?>> ALL = List.of();

    private GroupApis() {}
}
