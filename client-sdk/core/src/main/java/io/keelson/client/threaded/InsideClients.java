package io.keelson.client.threaded;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.Serializers;
import io.keelson.client.TroubleListener;
import io.keelson.client.group.GroupOptions;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
import java.util.Map;
import java.util.Optional;

/** Makes clients for use inside a node, which dial as that node says. Their troubles are not logged. */
public record InsideClients(Dialling dialling) {
    private static final TroubleListener QUIET = trouble -> {};

    public Admin admin(Map<String, String> settings) {
        return new ThreadedAdmin(ClientSetup.parse(ClientSettings.CATALOG, settings), QUIET, Optional.of(dialling));
    }

    public Consumer<byte[], byte[]> consumer(Map<String, String> settings) {
        Settings parsed = ClientSetup.parse(ConsumerSettings.CATALOG, settings);
        return new ThreadedConsumer<>(
                parsed,
                GroupOptions.from(parsed),
                Deserializers.bytes(),
                Deserializers.bytes(),
                QUIET,
                Optional.of(dialling));
    }

    public Producer<byte[], byte[]> producer(Map<String, String> settings) {
        return new ThreadedProducer<>(
                ClientSetup.parse(ProducerSettings.CATALOG, settings),
                Serializers.bytes(),
                Serializers.bytes(),
                QUIET,
                Optional.of(dialling));
    }
}
