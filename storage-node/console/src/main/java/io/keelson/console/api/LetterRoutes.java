package io.keelson.console.api;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.DeadLetter;
import io.keelson.client.TopicPartition;
import io.keelson.console.http.Request;
import io.keelson.model.UserText;
import io.keelson.tools.CommandFailedException;
import io.keelson.tools.Redrive;
import io.keelson.tools.WaitingLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes about dead letters. */
final class LetterRoutes {
    private static final int MAX_LISTED = 100;
    private static final int MAX_ERROR_CHARS = 1000;

    /** The command has no such limit. Here a worker and a person are waiting. */
    private static final int MAX_REDRIVEN = 10_000;

    /** A record that is no dead letter has no origin. */
    record Letter(ShownRecord record, Optional<Origin> origin) {}

    record Origin(TopicPartition partition, long offset, String group, int attempts, String error) {}

    record Redriving(@Nullable String topic, @Nullable Long max) {}

    record Report(List<String> notices) {}

    private LetterRoutes() {}

    static List<Letter> list(Desk desk, Request request) {
        List<Letter> letters = new ArrayList<>();
        try (WaitingLetters waiting = new WaitingLetters(request.parameter("topic"), MAX_LISTED, desk, notice -> {})) {
            while (waiting.hasMore()) {
                waiting.take().forEach(record -> letters.add(letterOf(record)));
            }
        }
        return letters;
    }

    static Report redrive(Desk desk, Request request) {
        Redriving asked = Json.read(request, Redriving.class);
        long max = Api.number("max", Json.required(asked.max, "max").toString(), MAX_REDRIVEN);
        List<String> notices = new ArrayList<>();
        try {
            new Redrive(Json.required(asked.topic, "topic"), Optional.empty(), desk.admin(), notices::add)
                    .run(max, desk);
        } catch (CommandFailedException stuck) {
            throw new CommandFailedException(String.join(" ", notices) + " " + stuck.getMessage());
        }
        return new Report(notices);
    }

    private static Letter letterOf(ConsumerRecord<byte[], byte[]> record) {
        return new Letter(
                ShownRecord.preview(record),
                DeadLetter.from(record)
                        .map(letter -> new Origin(
                                letter.original().partition(),
                                letter.original().offset(),
                                UserText.shorten(letter.group(), MAX_ERROR_CHARS),
                                letter.attempts(),
                                UserText.shorten(letter.error(), MAX_ERROR_CHARS))));
    }
}
