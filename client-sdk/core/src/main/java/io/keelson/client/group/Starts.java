package io.keelson.client.group;

import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.ReadException;
import io.keelson.client.TopicPartition;
import io.keelson.client.fetch.Opening;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;

/**
 * Starts newly assigned partitions: at the group's offset, or else at the beginning if they were added under the group,
 * or else as {@code auto.offset.reset} says. Owned by the polling thread.
 *
 * <p>Where the SDK makes the commits, a start that {@code latest} chose is committed before anything is delivered.
 * After a crash, the next owner would otherwise take a later end, and skip the records between.
 */
final class Starts {
    private final ClusterSession session;
    private final BiConsumer<List<TopicPartition>, Reply<StoredOffsets>> fetch;
    private final BiConsumer<Map<TopicPartition, OffsetAndMetadata>, Reply<Map<TopicPartition, OffsetAndMetadata>>>
            commit;
    private final boolean commitsDefaults;
    private final Runnable onNews;

    /** What the loop has left for the polling thread to do. */
    private final Queue<Runnable> answers = new ConcurrentLinkedQueue<>();

    private final List<Opening> unasked = new ArrayList<>();
    private final List<Opening> uncommitted = new ArrayList<>();

    Starts(
            ClusterSession session,
            GroupOptions options,
            BiConsumer<List<TopicPartition>, Reply<StoredOffsets>> fetch,
            BiConsumer<Map<TopicPartition, OffsetAndMetadata>, Reply<Map<TopicPartition, OffsetAndMetadata>>> commit,
            Runnable onNews) {
        this.session = session;
        this.fetch = fetch;
        this.commit = commit;
        this.commitsDefaults = options.commitsStarts();
        this.onNews = onNews;
    }

    void add(Opening opening) {
        unasked.add(opening);
    }

    /**
     * Takes in the coordinator's answers, and asks what is due.
     *
     * @throws ReadException if a start cannot be found; the next call looks again
     */
    void advance() {
        for (Runnable answer = answers.poll(); answer != null; answer = answers.poll()) {
            answer.run();
        }
        if (!unasked.isEmpty()) {
            Map<String, List<Opening>> byTopic = new TreeMap<>();
            unasked.stream()
                    .filter(Opening::awaitsStart)
                    .forEach(opening -> byTopic.computeIfAbsent(
                                    opening.partition().topic(), topic -> new ArrayList<>())
                            .add(opening));
            unasked.clear();
            byTopic.values().forEach(this::ask);
        }
        if (!uncommitted.isEmpty()) {
            commitThoseFound();
        }
    }

    private void ask(List<Opening> openings) {
        fetch.accept(
                openings.stream().map(Opening::partition).toList(),
                Reply.of(stored -> post(() -> openings.forEach(opening -> start(opening, stored))), failure -> {
                    boolean keepsTrying = Outages.areWorthWaitingOut(failure, session);
                    post(() -> onUnanswered(openings, failure, keepsTrying));
                }));
    }

    private void start(Opening opening, StoredOffsets stored) {
        OffsetAndMetadata offset = stored.offsets().get(opening.partition());
        if (offset != null) {
            opening.startAt(offset.position());
        } else if (stored.addedUnderGroup().contains(opening.partition())) {
            opening.startAtBeginning();
        } else {
            opening.startByDefault(commitsDefaults);
            uncommitted.add(opening);
        }
    }

    private void onUnanswered(List<Opening> openings, KeelsonException failure, boolean keepsTrying) {
        unasked.addAll(openings);
        Optional<Opening> waiting =
                openings.stream().filter(Opening::awaitsStart).findFirst();
        if (!keepsTrying && waiting.isPresent()) {
            throw new ReadException(
                    failure.reason(), failure.getMessage(), waiting.get().partition(), OptionalLong.empty(), null);
        }
    }

    private void commitThoseFound() {
        uncommitted.removeIf(opening -> !opening.isWithheld());
        Map<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
        List<Opening> found = new ArrayList<>();
        for (Opening opening : uncommitted) {
            opening.position().ifPresent(position -> {
                offsets.put(opening.partition(), OffsetAndMetadata.of(position));
                found.add(opening);
            });
        }
        if (!found.isEmpty()) {
            uncommitted.removeIf(opening -> offsets.containsKey(opening.partition()));
            Runnable deliver = () -> found.forEach(Opening::deliver);
            commit.accept(
                    offsets,
                    Reply.of(
                            committed -> post(deliver),
                            failure -> post(Outages.explain(failure) ? () -> uncommitted.addAll(found) : deliver)));
        }
    }

    private void post(Runnable answer) {
        answers.add(answer);
        onNews.run();
    }
}
