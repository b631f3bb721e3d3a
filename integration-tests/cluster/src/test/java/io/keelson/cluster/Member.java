package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A consumer in a group that a test polls by hand, with all that it has read and been told. */
final class Member implements RebalanceListener, AutoCloseable {
    final Consumer<String, String> consumer;
    final List<String> values = new CopyOnWriteArrayList<>();
    final List<String> events = new CopyOnWriteArrayList<>();
    Runnable onRevoked = () -> {};

    Member(ConsumerBuilder<String, String> builder, String... topics) {
        consumer = builder.build();
        if (topics.length > 0) {
            consumer.subscribe(List.of(topics), this);
        }
    }

    /** Polls all of them until the condition holds, and checks that no partition ever has two owners. */
    static void pollUntil(String what, Callable<Boolean> condition, Member... members) {
        Sandbox.await(what).pollInterval(Duration.ofMillis(2)).until(() -> {
            for (Member member : members) {
                member.consumer.poll(Duration.ZERO).forEach(record -> member.values.add(record.value()));
                assertThat(Stream.of(members).flatMap(each -> each.consumer.assignment().stream()))
                        .doesNotHaveDuplicates();
            }
            return condition.call();
        });
    }

    /** Polls until the members have this many partitions between them, and each has all that it is to get. */
    static void settle(int partitions, Member... members) {
        pollUntil(
                "a settled group",
                () -> Stream.of(members).allMatch(member -> member.consumer.isAssignmentSettled())
                        && Stream.of(members).mapToInt(Member::partitionCount).sum() == partitions,
                members);
    }

    Member read(int total) {
        pollUntil(total + " records", () -> values.size() >= total, this);
        return this;
    }

    int partitionCount() {
        return consumer.assignment().size();
    }

    @Override
    public void onPartitionsAssigned(Set<TopicPartition> partitions) {
        events.add("assigned " + partitions);
    }

    @Override
    public void onPartitionsRevoked(Set<TopicPartition> partitions) {
        events.add("revoked " + partitions);
        onRevoked.run();
    }

    @Override
    public void onPartitionsLost(Set<TopicPartition> partitions) {
        events.add("lost " + partitions);
    }

    @Override
    public void close() {
        consumer.close();
    }
}
