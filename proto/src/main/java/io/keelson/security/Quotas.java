package io.keelson.security;

import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.Tenant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of quotas, and which of them binds a client. Immutable. */
public record Quotas(SortedMap<Tenant, QuotaEntry> byTenant) {
    private static final Comparator<Tenant> ORDER = Comparator.comparing(Tenant::hasUser)
            .thenComparing(Tenant::getUser)
            .thenComparing(Tenant::hasClientId)
            .thenComparing(Tenant::getClientId);

    public static final Quotas NONE = new Quotas(new TreeMap<>(ORDER));

    /** One limit. All the clients that have an equal allowance share it. */
    public record Allowance(Tenant sharers, Measure measure, long limit) {}

    public Quotas {
        SortedMap<Tenant, QuotaEntry> copy = new TreeMap<>(ORDER);
        copy.putAll(byTenant);
        byTenant = Collections.unmodifiableSortedMap(copy);
    }

    /** The most exact one wins. The user counts before the client id, and a name before the default. */
    public Optional<Allowance> of(String user, String clientId, Measure measure) {
        for (String byUser : Arrays.asList(user, "", null)) {
            for (String byClient : Arrays.asList(clientId, "", null)) {
                QuotaEntry quota = byTenant.get(tenant(byUser, byClient));
                if (quota != null && quota.containsLimits(measure.key())) {
                    Tenant sharers = tenant(byUser == null ? null : user, byClient == null ? null : clientId);
                    return Optional.of(new Allowance(sharers, measure, quota.getLimitsOrThrow(measure.key())));
                }
            }
        }
        return Optional.empty();
    }

    public static Tenant tenant(@Nullable String user, @Nullable String clientId) {
        Tenant.Builder tenant = Tenant.newBuilder();
        Optional.ofNullable(user).ifPresent(tenant::setUser);
        Optional.ofNullable(clientId).ifPresent(tenant::setClientId);
        return tenant.build();
    }
}
