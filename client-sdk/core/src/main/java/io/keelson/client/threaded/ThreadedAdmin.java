package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Admin;
import io.keelson.client.ChangeResult;
import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.WriteException;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.Reply;
import io.keelson.settings.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link Admin} that applications get. */
public final class ThreadedAdmin implements Admin {
    private final ClientThreads threads;
    private final AdminCore core;

    public ThreadedAdmin(Settings settings, @Nullable TroubleListener listener) {
        this.threads = new ClientThreads("admin", settings, listener);
        this.core = new AdminCore(threads.session());
    }

    @Override
    public ChangeResult createTopic(NewTopic topic) {
        requireNonNull(topic, "topic");
        return change(reply -> core.createTopic(topic, reply));
    }

    @Override
    public ChangeResult alterTopic(TopicChange change) {
        requireNonNull(change, "change");
        return change(reply -> core.alterTopic(change, reply));
    }

    @Override
    public ChangeResult deleteTopic(String name) {
        requireNonNull(name, "name");
        return change(reply -> core.deleteTopic(name, reply));
    }

    @Override
    public ChangeResult electUncleanLeader(TopicPartition partition) {
        requireNonNull(partition, "partition");
        return change(reply -> core.electUncleanLeader(partition, reply));
    }

    @Override
    public Map<TopicPartition, Long> trim(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> copy = Map.copyOf(offsets);
        return change(reply -> core.trim(copy, reply));
    }

    @Override
    public List<StorageDescription> compact(Collection<TopicPartition> partitions) {
        List<TopicPartition> copy = List.copyOf(partitions);
        return change(reply -> core.compact(copy, reply));
    }

    @Override
    public List<StorageDescription> describeStorage(Collection<TopicPartition> partitions) {
        List<TopicPartition> copy = List.copyOf(partitions);
        return threads.await(reply -> core.describeStorage(copy, reply));
    }

    @Override
    public List<String> listTopics() {
        return describeAllTopics().stream().map(TopicDescription::name).toList();
    }

    @Override
    public List<TopicDescription> describeTopics(Collection<String> names) {
        List<String> copy = List.copyOf(names);
        return threads.await(reply -> core.describeTopics(copy, reply));
    }

    @Override
    public List<TopicDescription> describeAllTopics() {
        return threads.await(core::describeAllTopics);
    }

    @Override
    public ClusterDescription describeCluster() {
        return threads.await(core::describeCluster);
    }

    @Override
    public void close() {
        threads.close(new Trouble(Reason.CLOSED, "The admin client is closed."));
    }

    private <T> T change(Consumer<Reply<T>> operation) {
        threads.ended().ifPresent(why -> {
            throw new NotWrittenException(why.reason(), why.message());
        });
        try {
            return threads.await(operation);
        } catch (WriteException answered) {
            throw answered;
        } catch (KeelsonException cutShort) {
            throw new OutcomeUnknownException(
                    cutShort.reason(), cutShort.getMessage() + " The change may still take effect.");
        }
    }
}
