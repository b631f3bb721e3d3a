package io.keelson.kafka.transactions;

import io.keelson.kafka.protocol.Api;
import java.util.List;

/** The APIs of this package. */
public final class TransactionApis {
    public static final List<Api<?, ?>> ALL = List.of();

    private TransactionApis() {}
}
