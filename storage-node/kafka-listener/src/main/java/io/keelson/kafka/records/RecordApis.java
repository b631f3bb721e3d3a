package io.keelson.kafka.records;

import io.keelson.kafka.protocol.Api;
import java.util.List;

/** The APIs of this package. */
public final class RecordApis {
    public static final List<Api<?, ?>> ALL = List.of();

    private RecordApis() {}
}
