package io.keelson.kafka.protocol;

/** What a caller may do to each kind of resource, as Kafka's sets of bits. Every caller may do everything. */
public final class Operations {
    /** For a request that did not ask. */
    public static final int NOT_ASKED = Integer.MIN_VALUE;

    private static final int READ = 1 << 3;
    private static final int WRITE = 1 << 4;
    private static final int CREATE = 1 << 5;
    private static final int DELETE = 1 << 6;
    private static final int ALTER = 1 << 7;
    private static final int DESCRIBE = 1 << 8;
    private static final int CLUSTER_ACTION = 1 << 9;
    private static final int CONFIGURE = 1 << 10 | 1 << 11;
    private static final int IDEMPOTENT_WRITE = 1 << 12;

    public static final int ON_TOPIC = READ | WRITE | CREATE | DELETE | ALTER | DESCRIBE | CONFIGURE;
    public static final int ON_GROUP = READ | DELETE | DESCRIBE | CONFIGURE;
    public static final int ON_CLUSTER = CREATE | ALTER | DESCRIBE | CLUSTER_ACTION | CONFIGURE | IDEMPOTENT_WRITE;

    private Operations() {}
}
