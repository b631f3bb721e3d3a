package io.keelson.kafka.transactions;

import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.produce;
import static io.keelson.kafka.Traffic.resultOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.protocol.KafkaError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData.AddPartitionsToTxnTopic;
import org.apache.kafka.common.message.AddPartitionsToTxnResponseData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.EndTxnResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;

/** A producer that writes to the topic "orders" under one transactional id, in either protocol. */
final class Transactor {
    static final String ID = "transfers";
    static final int TIMEOUT_MILLIS = 5000;

    final KafkaClient client;
    long producerId = -1;
    short epoch = -1;

    private final boolean keepsEpoch;
    private final Map<Integer, Integer> sequences = new HashMap<>();

    Transactor(KafkaClient client, boolean keepsEpoch) {
        this.client = client;
        this.keepsEpoch = keepsEpoch;
        assertThat(init()).isEqualTo(KafkaError.NONE);
    }

    /** The first time it takes the id over, and after that it asks for a new epoch. */
    KafkaError init() {
        InitProducerIdResponseData reply = client.call(initRequest(), 5);
        if (reply.errorCode() == 0) {
            moveTo(reply.producerId(), reply.producerEpoch());
        }
        return errorOf(reply.errorCode());
    }

    InitProducerIdRequestData initRequest() {
        return new InitProducerIdRequestData()
                .setTransactionalId(ID)
                .setTransactionTimeoutMs(TIMEOUT_MILLIS)
                .setProducerId(producerId)
                .setProducerEpoch(epoch);
    }

    List<KafkaError> add(String topic, Integer... partitions) {
        AddPartitionsToTxnRequestData request = new AddPartitionsToTxnRequestData()
                .setV3AndBelowTransactionalId(ID)
                .setV3AndBelowProducerId(producerId)
                .setV3AndBelowProducerEpoch(epoch);
        request.v3AndBelowTopics()
                .add(new AddPartitionsToTxnTopic().setName(topic).setPartitions(List.of(partitions)));
        return client
                .<AddPartitionsToTxnResponseData>call(request, 3)
                .resultsByTopicV3AndBelow()
                .find(topic)
                .resultsByPartition()
                .stream()
                .map(result -> errorOf(result.partitionErrorCode()))
                .toList();
    }

    /** Writes as its protocol has it, which must succeed. */
    void write(int partition, String value) {
        if (keepsEpoch) {
            assertThat(add("orders", partition)).containsExactly(KafkaError.NONE);
        }
        assertThat(send(partition, value)).isEqualTo(KafkaError.NONE);
    }

    KafkaError send(int partition, String value) {
        RecordBatch batch = Batches.builderOf(value)
                .build(Compression.NONE, producerId, epoch, sequences.getOrDefault(partition, 0));
        batch.stampTransactional();
        KafkaError error = errorOf(
                resultOf(client.call(produce("orders", partition, batch).setTransactionalId(ID), keepsEpoch ? 10 : 12))
                        .errorCode());
        sequences.merge(partition, error == KafkaError.NONE ? 1 : 0, Integer::sum);
        return error;
    }

    KafkaError end(boolean commits) {
        EndTxnResponseData reply = client.call(
                new EndTxnRequestData()
                        .setTransactionalId(ID)
                        .setProducerId(producerId)
                        .setProducerEpoch(epoch)
                        .setCommitted(commits),
                keepsEpoch ? 4 : 5);
        if (reply.errorCode() == 0 && !keepsEpoch) {
            moveTo(reply.producerId(), reply.producerEpoch());
        }
        return errorOf(reply.errorCode());
    }

    private void moveTo(long id, short next) {
        producerId = id;
        epoch = next;
        sequences.clear();
    }
}
