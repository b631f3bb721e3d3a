package io.keelson.client.threaded;

import io.keelson.client.Admin;
import io.keelson.client.AdminBuilder;
import io.keelson.client.ClientBuilder;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.Serializers;
import io.keelson.client.TroubleListener;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Setting;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** What one builder says about reaching the cluster, for the other clients that its work needs. Immutable. */
public final class Reach {
    private final Map<String, String> settings;
    private final Optional<TroubleListener> listener;

    private Reach(ClientBuilder<?> source) {
        settings = new TreeMap<>(source.settings());
        settings.keySet()
                .retainAll(
                        ClientSettings.CATALOG.all().stream().map(Setting::name).toList());
        listener = source.troubleListener();
    }

    public static Reach of(ClientBuilder<?> source) {
        return new Reach(source);
    }

    public AdminBuilder admin() {
        return connect(Admin::builder);
    }

    public ProducerBuilder<byte[], byte[]> producer() {
        return connect(servers -> Producer.builder(servers, Serializers.bytes(), Serializers.bytes()));
    }

    public ConsumerBuilder<byte[], byte[]> consumer() {
        return connect(servers -> Consumer.builder(servers, Deserializers.bytes(), Deserializers.bytes()));
    }

    private <B extends ClientBuilder<B>> B connect(Function<String, B> begin) {
        B builder = begin.apply(settings.getOrDefault(ClientSettings.BOOTSTRAP_SERVERS.name(), ""))
                .setAll(settings);
        listener.ifPresent(builder::onTrouble);
        return builder;
    }
}
