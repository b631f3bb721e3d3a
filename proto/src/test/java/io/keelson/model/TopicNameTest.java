package io.keelson.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopicNameTest {
    @ParameterizedTest
    @ValueSource(strings = {"a", "...", "Orders.eu_west-1"})
    void acceptsLettersDigitsAndThreeMarks(String name) {
        assertThat(TopicName.problemWith(name)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "a/b", "a\\b", "a b", "größe", "a\n", "a\0", "%s"})
    void refusesWhatIsUnsafeInAFileName(String name) {
        Refusal refusal = TopicName.problemWith(name).orElseThrow();

        assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_TOPIC_NAME);
        assertThat(refusal.message()).startsWith(UserText.quote(name)).contains("Use 1 to 249");
    }

    @Test
    void allows249Characters() {
        assertThat(TopicName.problemWith("x".repeat(249))).isEmpty();
        assertThat(TopicName.problemWith("x".repeat(250)).orElseThrow().message())
                .contains("it has 250 characters");
    }
}
