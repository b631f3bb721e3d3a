package io.keelson.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.admin.AdminCore;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.ClientSettings;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change that was only ever refused ends as not written, wherever its deadline falls among the retries. */
class LastRetryTest {
    private final Stage stage = new Stage();

    @ParameterizedTest
    @ValueSource(ints = {2000, 2001, 2002})
    void aCreation(int timeoutMillis) {
        stage.cluster.changeFailure = () -> Optional.of(ErrorCode.UNAVAILABLE);
        AdminCore admin = connect(timeoutMillis);

        assertThat(stage.<ChangeResult>failureOf(reply -> admin.createTopic(NewTopic.named("orders"), reply)))
                .isInstanceOf(NotWrittenException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {2000, 2001, 2002})
    void aTrim(int timeoutMillis) {
        stage.cluster.create("orders", 1).partitions().get(0).storageFailure = ErrorCode.NOT_ENOUGH_REPLICAS;
        AdminCore admin = connect(timeoutMillis);
        Map<TopicPartition, Long> offsets = Map.of(new TopicPartition("orders", 0), 0L);

        assertThat(stage.<Map<TopicPartition, Long>>failureOf(reply -> admin.trim(offsets, reply)))
                .isInstanceOf(NotWrittenException.class);
    }

    private AdminCore connect(int timeoutMillis) {
        return new AdminCore(stage.connect(Stage.settings(
                ClientSettings.CATALOG, "retry.backoff.ms=1", "default.api.timeout.ms=" + timeoutMillis)));
    }
}
