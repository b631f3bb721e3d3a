package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Api;
import java.util.List;

/** The APIs of this package. */
public final class AdminApis {
    public static final List<Api<?, ?>> ALL = List.of();

    private AdminApis() {}
}
