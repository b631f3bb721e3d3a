package io.keelson.kafka;

import static io.keelson.model.Invariant.check;

import io.keelson.kafka.admin.AdminApis;
import io.keelson.kafka.groups.GroupApis;
import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.SignIn;
import io.keelson.kafka.records.RecordApis;
import io.keelson.kafka.transactions.TransactionApis;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.ApiVersionsResponseData.FinalizedFeatureKey;
import org.apache.kafka.common.message.ApiVersionsResponseData.SupportedFeatureKey;

/** Every API that is served, and the one that tells clients so. */
public final class KafkaApis {
    /** Java clients use the second transaction protocol, and KIP-848, only where the cluster has these. */
    private static final SortedMap<String, Integer> FEATURES =
            new TreeMap<>(Map.of("group.version", 1, "transaction.version", 2));

    private static final Api<ApiVersionsRequestData, ApiVersionsResponseData> API_VERSIONS = new Api<>(
            Api.API_VERSIONS,
            0,
            4,
            3,
            ApiVersionsRequestData::new,
            (caller, request, reply) -> reply.accept(describe()));

    /** By their keys. */
    public static final SortedMap<Integer, Api<?, ?>> ALL = index(Stream.of(
                    List.<Api<?, ?>>of(API_VERSIONS),
                    SignIn.APIS,
                    RecordApis.ALL,
                    TransactionApis.ALL,
                    GroupApis.ALL,
                    AdminApis.ALL)
            .flatMap(List::stream));

    private KafkaApis() {}

    private static ApiVersionsResponseData describe() {
        ApiVersionsResponseData response = new ApiVersionsResponseData().setFinalizedFeaturesEpoch(0);
        for (Api<?, ?> api : ALL.values()) {
            // Some releases of librdkafka compress nothing for a broker that lacks the first version of Produce.
            response.apiKeys()
                    .add(new ApiVersion()
                            .setApiKey((short) api.key())
                            .setMinVersion((short) (api.key() == Api.PRODUCE ? 0 : api.minVersion()))
                            .setMaxVersion((short) api.maxVersion()));
        }
        FEATURES.forEach((name, level) -> {
            short only = level.shortValue();
            response.supportedFeatures()
                    .add(new SupportedFeatureKey()
                            .setName(name)
                            .setMinVersion(only)
                            .setMaxVersion(only));
            response.finalizedFeatures()
                    .add(new FinalizedFeatureKey()
                            .setName(name)
                            .setMinVersionLevel(only)
                            .setMaxVersionLevel(only));
        });
        return response;
    }

    private static SortedMap<Integer, Api<?, ?>> index(Stream<Api<?, ?>> apis) {
        SortedMap<Integer, Api<?, ?>> byKey = new TreeMap<>();
        apis.forEach(api -> check(byKey.put(api.key(), api) == null, "an API is declared once", api.key()));
        return Collections.unmodifiableSortedMap(byKey);
    }
}
