package io.keelson.quorum;

import io.keelson.model.Answer;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.settings.Settings;
import io.keelson.wire.Endpoint;
import java.util.List;
import java.util.function.Consumer;

/** A node's part in the metadata quorum. Call everything on the control loop, where all callbacks run too. */
public final class ControlPlane {
    /** What the rest of the node hears. */
    public interface Listener {
        /** The data folder must record the id. Run {@code saved}, on the control loop, once that is durable. */
        void onClusterId(String id, Runnable saved);

        /** Something in the view has changed. */
        void onView(ClusterView view);
    }

    public ControlPlane(LocalNode node, Settings settings, QuorumEnvironment environment, Listener listener) {}

    public Endpoint<?, ?> endpoint() {
        throw new UnsupportedOperationException();
    }

    public void start() {
        throw new UnsupportedOperationException();
    }

    public void request(List<PartitionRequest> requests) {
        throw new UnsupportedOperationException();
    }

    public void createTopic(CreateTopicRequest request, Consumer<ChangeResponse> reply) {
        throw new UnsupportedOperationException();
    }

    public void alterTopic(AlterTopicRequest request, Consumer<ChangeResponse> reply) {
        throw new UnsupportedOperationException();
    }

    public void deleteTopic(DeleteTopicRequest request, Consumer<ChangeResponse> reply) {
        throw new UnsupportedOperationException();
    }

    public void electLeader(ElectLeaderRequest request, Consumer<ChangeResponse> reply) {
        throw new UnsupportedOperationException();
    }

    public void sync(Consumer<Answer<MetadataImage>> reply) {
        throw new UnsupportedOperationException();
    }

    public void newProducerId(Consumer<Answer<Long>> reply) {
        throw new UnsupportedOperationException();
    }

    public void handOver(Runnable done) {
        throw new UnsupportedOperationException();
    }

    public void close() {
        throw new UnsupportedOperationException();
    }
}
