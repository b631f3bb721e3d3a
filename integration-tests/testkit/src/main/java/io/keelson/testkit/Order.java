package io.keelson.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a test's JVM asks of the {@link Supervisor}. An order is a line of words, and so is its answer. */
enum Order {
    START,
    CREATE_TOPIC,
    LEADER_OF,
    KILL,
    RESTART,
    ISOLATE,
    HEAL,
    LOG_OF;

    /** The first word of an answer. The second is the result or the cause. */
    static final String DONE = "done";

    static final String FAILED = "failed";

    static String lineOf(String first, List<String> others) {
        return Stream.concat(Stream.of(first), others.stream())
                .map(word -> URLEncoder.encode(word, UTF_8))
                .collect(Collectors.joining(" ", "", "\n"));
    }

    static List<String> wordsIn(String line) {
        return Stream.of(line.split(" ", -1))
                .map(word -> URLDecoder.decode(word, UTF_8))
                .toList();
    }
}
