package io.keelson.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.RefusedException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSettingsTest {
    @Test
    void everyNameThatKafkasClientsKnowIsASetting() throws IllegalAccessException {
        List<String> names = new ArrayList<>();
        for (Field field : TopicConfig.class.getFields()) {
            if (field.getName().endsWith("_CONFIG") && !field.isAnnotationPresent(Deprecated.class)) {
                names.add((String) field.get(null));
            }
        }

        assertThat(TopicSettings.CATALOG.all()).extracting(Setting::name).containsAll(names);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cleanup.policy                        | 'Compact , delete,compact' | compact,delete
            cleanup.policy                        | ''                         | ''
            compression.type                      | ZSTD                       | zstd
            max.message.bytes                     | 104857600                  | 8388608
            max.message.bytes                     | 0                          | 0
            retention.bytes                       | -2                         | -2
            min.cleanable.dirty.ratio             | .10                        | 0.1
            preallocate                           | TRUE                       | true
            leader.replication.throttled.replicas | '0:1, 1:2'                 | 0:1,1:2
            leader.replication.throttled.replicas | *                          | *
            """)
    void aValueIsStoredInOneForm(String name, String written, String stored) {
        assertThat(TopicSettings.normalize(Map.of(name, written)).given()).isEqualTo(Map.of(name, stored));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cleanup.policy                        | compact,  | or nothing
            compression.type                      | none      | uncompressed
            compression.gzip.level                | 0         | from 1 to 9, or -1
            flush.messages                        | 0         | at least 1
            leader.replication.throttled.replicas | *,0:1     | partition:node
            """)
    void aWrongValueIsRefusedEvenIfItWouldHaveNoEffect(String name, String value, String accepted) {
        assertThatThrownBy(() -> TopicSettings.normalize(Map.of(name, value)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(accepted);
    }

    @Test
    void aSettingWithNoEffectIsListedOnlyWhereItIsSet() {
        Settings topic = TopicSettings.normalize(Map.of("flush.ms", "5"));

        assertThat(TopicSettings.effective(topic, Settings.NONE).given())
                .containsEntry("flush.ms", "5")
                .containsEntry("compression.type", "producer")
                .doesNotContainKey("flush.messages");
    }
}
