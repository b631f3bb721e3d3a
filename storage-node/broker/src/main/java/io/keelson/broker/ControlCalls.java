package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.image.MetadataImage;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Carries calls from a data loop to the control loop, and their answers back. */
final class ControlCalls {
    private final Loop controlLoop;
    private final ControlPlane controlPlane;

    ControlCalls(Loop controlLoop, ControlPlane controlPlane) {
        this.controlLoop = controlLoop;
        this.controlPlane = controlPlane;
    }

    <T> void ask(Loop caller, BiConsumer<ControlPlane, Consumer<T>> call, Consumer<T> done) {
        controlLoop.execute(() -> call.accept(controlPlane, answer -> caller.execute(() -> done.accept(answer))));
    }

    void sync(Loop caller, Consumer<Answer<MetadataImage>> done) {
        ask(caller, ControlPlane::sync, done);
    }

    void request(List<PartitionRequest> requests) {
        controlLoop.execute(() -> controlPlane.request(requests));
    }
}
