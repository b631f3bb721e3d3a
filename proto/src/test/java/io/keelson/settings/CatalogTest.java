package io.keelson.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.Address;
import io.keelson.model.RefusedException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
    @Test
    void aValueThatWasSetWinsOverTheDefault() {
        Settings settings = node("num.partitions", " 12 ");

        assertThat(settings.get(NodeSettings.NUM_PARTITIONS)).isEqualTo(12);
        assertThat(settings.given()).containsEntry("num.partitions", "12");
        assertThat(settings.get(NodeSettings.LOG_SEGMENT_BYTES)).isEqualTo(1 << 30);
        assertThat(settings.find(NodeSettings.BROKER_RACK)).isEmpty();
    }

    @Test
    void aMissingRequiredSettingSaysWhatToGive() {
        assertThatThrownBy(() -> Settings.NONE.get(NodeSettings.NODE_ID))
                .hasMessage("node.id is not set. Give a whole number from 0 to 999999.");
    }

    @ParameterizedTest
    @CsvSource({"min.insync.replica, min.insync.replicas", "NODE_ID, node.id", "log.segmnet.bytes, log.segment.bytes"})
    void aMistypedNameGetsTheNearestOne(String typed, String meant) {
        assertThatThrownBy(() -> node(typed, "1"))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("The nearest is " + meant + ";");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            num.partitions           | 0                             | from 1 to 10000
            num.partitions           | 4294967297                    | from 1 to 10000
            num.partitions           | 1.5                           | whole number
            log.roll.ms              | 99999999999999999999          | at least 1
            auto.create.topics.enable| yes                           | one of true, false
            data.dir                 | ''                            | a path
            process.roles            | storage,                      | storage, controller or both
            listeners                | PLAINTEXT://h:1               | NAME://host:port
            listeners                | PEER://h:1,PEER://h:2         | NAME://host:port
            controller.quorum.voters | 1@h:1,2@h:2                   | 1, 3 or 5
            controller.quorum.voters | 1@h:1,1@h:2,3@h:3             | different
            controller.quorum.voters | 1@h:1,2@h:1,3@h:3             | different
            controller.quorum.voters | h:1                           | id@host:port
            """)
    void aWrongValueGetsTheAcceptedOnes(String name, String value, String accepted) {
        assertThatThrownBy(() -> node(name, value))
                .isInstanceOf(RefusedException.class)
                .hasMessageStartingWith(name + " cannot be '" + value + "'")
                .hasMessageContaining(accepted);
    }

    @Test
    void listsAllowSpacesAnyCaseAndKafkasWordForStorage() {
        assertThat(NodeSettings.PROCESS_ROLES.parse("Broker , CONTROLLER"))
                .containsExactly(Role.STORAGE, Role.CONTROLLER);
        assertThat(NodeSettings.LISTENERS.parse("peer://[::1]:2"))
                .containsExactly(new ListenerAddress(ListenerAddress.Name.PEER, new Address("::1", 2)));
    }

    @Test
    void aTopicTakesFromTheNodeWhatItDoesNotSet() {
        Settings topic = TopicSettings.CATALOG.parse(Map.of("segment.ms", "5"));
        Settings node = NodeSettings.CATALOG.parse(Map.of("log.roll.ms", "6", "log.segment.bytes", "2048"));

        Settings effective = TopicSettings.effective(topic, node);

        assertThat(effective.get(TopicSettings.SEGMENT_MS)).isEqualTo(5);
        assertThat(effective.get(TopicSettings.SEGMENT_BYTES)).isEqualTo(2048);
        assertThat(effective.get(TopicSettings.MIN_INSYNC_REPLICAS)).isEqualTo(2);
    }

    private static Settings node(String name, String value) {
        return NodeSettings.CATALOG.parse(Map.of(name, value));
    }
}
