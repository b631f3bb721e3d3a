package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;

/** One DeleteRecords request. Its partitions are trimmed all at once, since each waits for its replicas' disks. */
final class DeleteRecords {
    private static final long TO_THE_END = -1;
    private static final long NO_OFFSET = -1;

    private final Caller caller;
    private final Consumer<DeleteRecordsResponseData> reply;
    private final DeleteRecordsResponseData response = new DeleteRecordsResponseData();
    private int awaited;

    private DeleteRecords(Caller caller, Consumer<DeleteRecordsResponseData> reply) {
        this.caller = caller;
        this.reply = reply;
    }

    static void handle(Caller caller, DeleteRecordsRequestData request, Consumer<DeleteRecordsResponseData> reply) {
        // Of a partition that is named twice, the last offset counts.
        Map<String, Map<Integer, Long>> offsets = new TreeMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> offsets.computeIfAbsent(topic.name(), first -> new TreeMap<>())
                                .put(partition.partitionIndex(), partition.offset())));
        DeleteRecords trims = new DeleteRecords(caller, reply);
        offsets.forEach(trims::trimTopic);
        trims.replyIfDone();
    }

    private void trimTopic(String topic, Map<Integer, Long> offsets) {
        DeleteRecordsTopicResult results = new DeleteRecordsTopicResult().setName(topic);
        response.topics().add(results);
        offsets.forEach((index, offset) -> {
            DeleteRecordsPartitionResult result =
                    new DeleteRecordsPartitionResult().setPartitionIndex(index).setLowWatermark(NO_OFFSET);
            results.partitions().add(result);
            caller.directory()
                    .partition(topic, index)
                    .ifPresentOrElse(
                            partition -> trim(partition, offset, result),
                            () -> result.setErrorCode(
                                    caller.directory().whyUnknown(topic).code()));
        });
    }

    private void trim(PartitionId partition, long offset, DeleteRecordsPartitionResult result) {
        Consumer<Answer<Long>> done = answer -> {
            answer.handle(
                    result::setLowWatermark,
                    refusal -> result.setErrorCode(KafkaError.of(refusal.code()).code()));
            awaited--;
            replyIfDone();
        };
        awaited++;
        if (offset == TO_THE_END) {
            caller.broker().storage().trimToEnd(partition, done);
        } else {
            caller.broker().storage().trim(partition, offset, done);
        }
    }

    private void replyIfDone() {
        if (awaited == 0) {
            reply.accept(response);
        }
    }
}
