package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.protocol.KafkaError;
import org.apache.kafka.common.message.ApiMessageType;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiVersionsTest {
    private final KafkaClient client = new KafkaNode().connect();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void everyVersionListsWhatIsServed(int version) {
        ApiVersionsResponseData reply = client.call(
                new ApiVersionsRequestData().setClientSoftwareName("test").setClientSoftwareVersion("1"), version);
        assertThat(reply.errorCode()).isZero();
        assertThat(reply.apiKeys())
                .extracting(api -> (int) api.apiKey())
                .containsExactlyElementsOf(KafkaApis.ALL.keySet());
    }

    @Test
    void aClientThatIsTooNewIsToldInTheOldestLayoutWhatToTryAndKeepsItsConnection() {
        ByteBufferAccessor frame =
                new ByteBufferAccessor(client.sendBytes(KafkaClient.frameOf(new ApiVersionsRequestData(), 5, 77))
                        .receiveBytes());
        assertThat(frame.readInt()).isEqualTo(77);
        ApiVersionsResponseData reply = new ApiVersionsResponseData(frame, (short) 0);

        assertThat(reply.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
        assertThat(reply.apiKeys().find((short) 18).maxVersion()).isEqualTo((short) 4);
        assertThat(client.<ApiVersionsResponseData>call(new ApiVersionsRequestData(), 4)
                        .finalizedFeatures()
                        .find("transaction.version")
                        .maxVersionLevel())
                .isEqualTo((short) 2);
    }

    @Test
    void eachApiIsDeclaredAsKafkaDefinesIt() {
        assertThat(KafkaApis.ALL.values()).allSatisfy(api -> {
            ApiMessageType type = ApiMessageType.fromApiKey(api.blank().get().apiKey());
            assertThat(api.key()).isEqualTo(type.apiKey());
            assertThat(api.minVersion()).as(type.name).isEqualTo(type.lowestSupportedVersion());
            assertThat(api.maxVersion()).as(type.name).isLessThanOrEqualTo(type.highestSupportedVersion(false));
            for (int version = api.minVersion(); version <= api.maxVersion(); version++) {
                assertThat(version >= api.firstFlexibleVersion())
                        .as("%s %d", type.name, version)
                        .isEqualTo(type.requestHeaderVersion((short) version) == 2);
            }
        });
    }

    @Test
    void eachErrorHasKafkasCode() {
        assertThat(KafkaError.values())
                .allMatch(error -> Errors.forCode(error.code()).name().equals(error.name()));
    }
}
