package io.keelson.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.QuotaEntry;
import io.keelson.proto.v1.Tenant;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermissionsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "READ TOPIC orders | READ TOPIC orders | true",
                "READ TOPIC orders | READ TOPIC orders2 | false",
                "READ TOPIC orders | READ GROUP orders | false",
                "READ TOPIC orders | WRITE TOPIC orders | false",
                "READ TOPIC orders | DESCRIBE TOPIC orders | true",
                "READ TOPIC orders | READ TOPIC * | false",
                "CREATE TOPIC orders | DESCRIBE TOPIC orders | false",
                "ALTER_CONFIGS TOPIC * | DESCRIBE_CONFIGS TOPIC orders | true",
                "ALL TOPIC ord... | DELETE TOPIC orders | true",
                "ALL TOPIC ord... | DELETE TOPIC or | false",
                "ALL TOPIC orders,!WRITE TOPIC o... | WRITE TOPIC orders | false",
                "ALL TOPIC *,!READ TOPIC orders | DESCRIBE TOPIC orders | true",
                "READ TOPIC orders,!ALL TOPIC * | DESCRIBE TOPIC orders | false"
            })
    void whatOneAllowsAndNoneDeniesIsAllowed(String given, String asked, boolean isAllowed) {
        AclEntry question = Acls.of("ann", asked);
        for (String holder : List.of("ann", "*", "bob")) {
            Permissions permissions = new Permissions(Acls.allOf(holder, List.of(given.split(","))));

            assertThat(permissions.allow(
                            "User:ann",
                            "10.0.0.1",
                            question.getOperation(),
                            question.getResource(),
                            question.getName()))
                    .as("held by " + holder)
                    .isEqualTo(isAllowed && !holder.equals("bob"));
        }
    }

    @Test
    void aHostNarrowsAnAcl() {
        Permissions permissions = new Permissions(List.of(
                Acls.of("ann", "ALL CLUSTER").toBuilder().setHost("10.0.0.1").build()));

        assertThat(Stream.of("10.0.0.1", "10.0.0.11")
                        .filter(host -> permissions.allow(
                                "User:ann", host, AclEntry.Operation.ALTER, AclEntry.Resource.CLUSTER, "*")))
                .containsExactly("10.0.0.1");
    }

    @Test
    void theMostExactQuotaBindsAndADefaultIsNotShared() {
        SortedMap<Tenant, QuotaEntry> all = new TreeMap<>(Quotas.NONE.byTenant());
        List<Tenant> tenants = List.of(
                Quotas.tenant("ann", "app"),
                Quotas.tenant("ann", null),
                Quotas.tenant("", null),
                Quotas.tenant(null, "app"));
        tenants.forEach(tenant -> all.put(
                tenant,
                QuotaEntry.newBuilder()
                        .putLimits("request_rate", all.size() + 1)
                        .build()));
        Quotas quotas = new Quotas(all);

        assertThat(quotas.of("ann", "app", Measure.REQUEST_RATE))
                .hasValue(new Quotas.Allowance(tenants.get(0), Measure.REQUEST_RATE, 1));
        assertThat(quotas.of("ann", "other", Measure.REQUEST_RATE))
                .hasValue(new Quotas.Allowance(tenants.get(1), Measure.REQUEST_RATE, 2));
        assertThat(quotas.of("bob", "app", Measure.REQUEST_RATE))
                .hasValue(new Quotas.Allowance(Quotas.tenant("bob", null), Measure.REQUEST_RATE, 3));
        assertThat(quotas.of("ann", "app", Measure.PRODUCER_BYTE_RATE)).isEmpty();
    }
}
