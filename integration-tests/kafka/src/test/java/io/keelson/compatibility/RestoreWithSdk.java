package io.keelson.compatibility;

import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.Serializers;
import io.keelson.state.Codec;
import io.keelson.state.RebuildCause;
import io.keelson.state.RestoreListener;
import io.keelson.state.RestoreProgress;
import io.keelson.state.StatefulProcessor;
import io.keelson.state.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A side of {@link RestoreMeasurement}. It takes the bootstrap servers, the application and a folder. */
final class RestoreWithSdk {
    private RestoreWithSdk() {}

    public static void main(String[] arguments) {
        RestoreClock clock = new RestoreClock();
        StatefulProcessor processor = StatefulProcessor.builder(
                        Consumer.builder(arguments[0], Deserializers.bytes(), Deserializers.bytes())
                                .groupId(arguments[1]),
                        List.of(arguments[1]),
                        Producer.builder(arguments[0], Serializers.bytes(), Serializers.bytes()))
                .store(Store.named(RestoreMeasurement.STORE, Codec.bytes(), Codec.bytes()))
                .stateFolder(Path.of(arguments[2]))
                .onRestore(new RestoreListener() {
                    @Override
                    public void onRebuild(String store, int partition, RebuildCause cause) {
                        clock.onStart();
                    }

                    @Override
                    public void onRestoreEnd(RestoreProgress progress) {
                        clock.onEnd(progress.records());
                    }
                })
                .build((record, context) -> {});
        CompletableFuture.runAsync(clock::await).thenRun(processor::stop);
        processor.run();
    }
}
