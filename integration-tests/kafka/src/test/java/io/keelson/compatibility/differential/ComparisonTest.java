package io.keelson.compatibility.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.compatibility.Brokers;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.junit.jupiter.api.Test;

/** The differential tests prove something only if the comparison notices what it should. */
class ComparisonTest {
    private static final String MANUAL = "| Epochs start\nat one. |";

    @Test
    void idsMayDifferButNotWhetherTheyRepeat() {
        Transcript kafka = transcript(side -> grant(side, 1000, 1000));

        assertThat(Comparison.of(kafka, transcript(side -> grant(side, 7, 7)), MANUAL))
                .isEmpty();
        assertThat(Comparison.of(kafka, transcript(side -> grant(side, 7, 8)), MANUAL))
                .containsExactly("producerId: Kafka <id from init>, Keelson <id from init #2>  <- init #2");
        assertThat(Comparison.of(kafka, transcript(side -> grant(side, 7, -1)), MANUAL))
                .containsExactly("producerId: Kafka <id from init>, Keelson -1  <- init #2");
    }

    @Test
    void theOrderOfAListDoesNotCountButItsElementsDo() {
        Transcript kafka = transcript(side -> list(side, "a", "b"));

        assertThat(Comparison.of(kafka, transcript(side -> list(side, "b", "a")), MANUAL))
                .isEmpty();
        assertThat(Comparison.of(kafka, transcript(side -> list(side, "a")), MANUAL))
                .containsExactly("groups[b]: Kafka present, Keelson absent  <- list");
    }

    @Test
    void aDeclaredDifferenceMustOccurAndBeInTheManual() {
        assertThat(Comparison.of(epoch(0), epoch(1), MANUAL)).isEmpty();
        assertThat(Comparison.of(epoch(0), epoch(0), MANUAL))
                .containsExactly("'Epochs start at one' is declared, but producerEpoch does not differ  <- init");
        assertThat(Comparison.of(epoch(0), epoch(1), ""))
                .containsExactly("docs/kafka.md does not say 'Epochs start at one'  <- init");
    }

    @Test
    void aScenarioThatComparesNothingOrThrowsFails() {
        Transcript broken = epoch(1);
        broken.breakOff(new IllegalStateException("no leader"));

        assertThat(Comparison.of(new Transcript(), new Transcript(), MANUAL))
                .containsExactly("the scenario compares nothing");
        assertThat(Comparison.of(epoch(0), broken, MANUAL))
                .containsExactly("on Keelson the scenario threw java.lang.IllegalStateException: no leader");
    }

    private static Transcript epoch(int epoch) {
        return transcript(side -> {
            side.compare("init", new InitProducerIdResponseData().setProducerEpoch((short) epoch), 5);
            side.differs("Epochs start at one", "producerEpoch");
        });
    }

    private static void grant(Side side, long... producerIds) {
        for (long id : producerIds) {
            side.compare("init", new InitProducerIdResponseData().setProducerId(id), 5);
        }
    }

    private static void list(Side side, String... groups) {
        List<ListedGroup> listed = List.of(groups).stream()
                .map(group -> new ListedGroup().setGroupId(group))
                .toList();
        side.compare("list", new ListGroupsResponseData().setGroups(listed), 5);
    }

    private static Transcript transcript(Consumer<Side> scenario) {
        Brokers none = id -> {
            throw new AssertionError("These scenarios connect to nothing.");
        };
        Transcript transcript = new Transcript();
        scenario.accept(new Side(none, "scenario", transcript));
        return transcript;
    }
}
