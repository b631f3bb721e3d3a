package io.keelson.kafka.records;

import io.keelson.kafka.protocol.Api;
import java.util.List;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.ProduceRequestData;

/** The APIs of this package. */
public final class RecordApis {
    public static final List<Api<?, ?>> ALL = List.of(
            new Api<>(Api.PRODUCE, 3, 12, 9, ProduceRequestData::new, Produce::handle),
            new Api<>(Api.FETCH, 4, 16, 12, FetchRequestData::new, Fetch::handle),
            new Api<>(2, 1, 7, 6, ListOffsetsRequestData::new, OffsetLookups::listOffsets),
            new Api<>(3, 0, 12, 9, MetadataRequestData::new, TopicMetadata::handle),
            new Api<>(23, 2, 4, 4, OffsetForLeaderEpochRequestData::new, OffsetLookups::endsOfEpochs),
            new Api<>(10, 0, 4, 3, FindCoordinatorRequestData::new, FindCoordinator::handle));

    private RecordApis() {}
}
