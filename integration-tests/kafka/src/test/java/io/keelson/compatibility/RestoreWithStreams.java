package io.keelson.compatibility;

import java.util.Properties;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** A side of {@link RestoreMeasurement}. It takes the bootstrap servers, the application and a folder. */
final class RestoreWithStreams {
    private RestoreWithStreams() {}

    public static void main(String[] arguments) {
        Properties settings = new Properties();
        settings.putAll(Clients.parse(
                "bootstrap.servers=" + arguments[0],
                "application.id=" + arguments[1],
                "state.dir=" + arguments[2],
                "processing.guarantee=exactly_once_v2",
                "default.key.serde=" + Serdes.ByteArraySerde.class.getName(),
                "default.value.serde=" + Serdes.ByteArraySerde.class.getName()));
        StreamsBuilder builder = new StreamsBuilder();
        builder.table(arguments[1], Materialized.as(RestoreMeasurement.STORE));
        RestoreClock clock = new RestoreClock();
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        streams.setGlobalStateRestoreListener(new StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition changelog, String store, long startOffset, long endOffset) {
                clock.onStart();
            }

            @Override
            public void onBatchRestored(TopicPartition changelog, String store, long endOffset, long records) {}

            @Override
            public void onRestoreEnd(TopicPartition changelog, String store, long records) {
                clock.onEnd(records);
            }
        });
        streams.start();
        clock.await();
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }
}
