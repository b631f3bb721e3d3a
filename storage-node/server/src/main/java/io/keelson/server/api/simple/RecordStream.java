package io.keelson.server.api.simple;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.broker.MemoryBudget;
import io.keelson.loop.Alarm;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.BatchesRead;
import io.keelson.proto.simple.v1.PartitionOffset;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.simple.v1.ReadResponse;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.Measure;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One call of Read. Its partitions take turns, one read at a time, and a read starts only when the link has drained and
 * the node has memory. What it holds counts against that memory, and a client that leaves it there while others wait is
 * cut off.
 */
final class RecordStream {
    private static final int MAX_PARTITIONS = 256;
    private static final int MAX_REQUEST_BYTES = 8 << 10;
    private static final int READ_BYTES = 256 << 10;

    /** A read brings a whole batch, which is seldom larger than this. */
    private static final int RESERVED_BYTES = 1 << 20;

    private static final int RECORDS_PER_TURN = 1000;
    private static final long LONGEST_STALL_MILLIS = 2000;

    private final Exchange<ReadResponse> exchange;
    private final ReadRequest request;
    private final Seats seats;
    private final Loop loop;
    private final MemoryBudget memory;
    private final Runnable onRoom = this::pump;
    private final Deferred nextTurn;
    private final Queue<Place> readable = new ArrayDeque<>();
    private int unfinished = Integer.MAX_VALUE;
    private boolean isReading;
    private long heldBytes;
    private long progressMillis;
    private @Nullable Delivery delivery;
    private @Nullable Refusal failure;

    RecordStream(Exchange<ReadResponse> exchange, ReadRequest request, Seats seats) {
        this.exchange = exchange;
        this.request = request;
        this.seats = seats;
        this.loop = exchange.broker().loop();
        this.memory = exchange.broker().fetchMemory();
        this.nextTurn = new Deferred(loop, this::pump);
    }

    void start() {
        if (request.getSerializedSize() > MAX_REQUEST_BYTES) {
            throw Exchange.invalid(
                    "The request is larger than %d bytes. Give each partition one offset.", MAX_REQUEST_BYTES);
        }
        if (request.getStart() == ReadRequest.Start.UNRECOGNIZED) {
            throw Exchange.invalid("The start is unknown. Give BEGINNING or END.");
        }
        Alarm watch = loop.repeat(LONGEST_STALL_MILLIS, this::yieldMemory);
        exchange.onReady(this::pump);
        exchange.atEnd(() -> {
            watch.cancel();
            memory.stopWaiting(onRoom);
            hold(0);
        });
        exchange.withLatestTopic(request.getTopic(), false, topic -> {
            List<PartitionId> partitions = request.hasPartition()
                    ? List.of(Exchange.partitionOf(topic, request.getPartition()))
                    : GroupOffsets.allOf(topic);
            if (partitions.size() > MAX_PARTITIONS) {
                throw Exchange.invalid(
                        "%s has %d partitions, and a stream reads at most %d. Name a partition in each.",
                        topic.name(), partitions.size(), MAX_PARTITIONS);
            }
            if (request.getGroup().isEmpty()) {
                open(partitions, List.of());
            } else {
                GroupOffsets.fetch(exchange, request.getGroup(), partitions, committed -> open(partitions, committed));
            }
        });
    }

    void onStart(int partition, long offset) {
        exchange.link()
                .send(ReadResponse.newBuilder()
                        .setStart(PartitionOffset.newBuilder()
                                .setPartition(partition)
                                .setOffset(offset))
                        .build());
    }

    void onReadable(Place place) {
        readable.add(place);
        nextTurn.request();
    }

    void onDone() {
        unfinished--;
        nextTurn.request();
    }

    /** What has been read is sent first. */
    void fail(Refusal why) {
        failure = why;
        nextTurn.request();
    }

    private void open(List<PartitionId> partitions, List<CommittedOffset> committed) {
        for (PartitionOffset given : request.getOffsetsList()) {
            if (given.getOffset() < 0
                    || partitions.stream().noneMatch(partition -> partition.index() == given.getPartition())) {
                throw Exchange.invalid(
                        "Cannot start partition %d at offset %d. Give offsets from 0, of partitions that"
                                + " the stream reads.",
                        given.getPartition(), given.getOffset());
            }
        }
        seats.take(partitions.size());
        Map<Integer, Place> places = new TreeMap<>();
        partitions.forEach(
                partition -> places.put(partition.index(), new Place(exchange, partition, request, this, seats)));
        for (CommittedOffset offset : committed) {
            requireNonNull(places.get(offset.getPartition().getPartition()))
                    .startAt(
                            offset.getOffset(),
                            offset.hasLeaderEpoch() ? OptionalInt.of(offset.getLeaderEpoch()) : OptionalInt.empty());
        }
        for (PartitionOffset given : request.getOffsetsList()) {
            requireNonNull(places.get(given.getPartition())).startAt(given.getOffset(), OptionalInt.empty());
        }
        unfinished = places.size();
        places.values().forEach(Place::advance);
    }

    private void pump() {
        if (isReading || !exchange.link().isReady()) {
            return;
        }
        exchange.guarded(() -> {
            progressMillis = loop.nowMillis();
            if (delivery != null) {
                delivery.sendSome();
                nextTurn.request();
                return;
            }
            hold(0);
            if (failure != null) {
                exchange.refuse(failure);
            } else if (unfinished == 0) {
                exchange.finish();
            } else if (!readable.isEmpty()) {
                readNext();
            }
        });
    }

    private void readNext() {
        if (exchange.broker().throttle().holds(Measure.CONSUMER_BYTE_RATE, onRoom)) {
            return;
        }
        if (!memory.hasRoom()) {
            memory.await(onRoom);
            return;
        }
        Place place = readable.remove();
        isReading = true;
        memory.charge(RESERVED_BYTES);
        Runnable ended = () -> {
            isReading = false;
            memory.release(RESERVED_BYTES);
            progressMillis = loop.nowMillis();
            nextTurn.request();
        };
        place.read(
                READ_BYTES,
                read -> {
                    exchange.guarded(() -> delivery = new Delivery(place, read));
                    ended.run();
                },
                ended);
    }

    private void hold(long sizeBytes) {
        if (sizeBytes != heldBytes) {
            memory.charge(sizeBytes);
            memory.release(heldBytes);
            heldBytes = sizeBytes;
        }
    }

    private void yieldMemory() {
        if (heldBytes > 0 && memory.isContended() && loop.nowMillis() - progressMillis > LONGEST_STALL_MILLIS) {
            exchange.abort(
                    "The client stopped reading while others waited for memory. Read again from the last offset.");
        }
    }

    /** The batches of one read, of which one at a time is decompressed. */
    private final class Delivery {
        private final Place place;
        private final BatchesRead read;
        private final Queue<RecordBatch> batches;
        private @Nullable RecordCursor cursor;

        Delivery(Place place, BatchesRead read) {
            this.place = place;
            this.read = read;
            this.batches = new ArrayDeque<>(RecordBatch.split(read.getBatches()));
            hold(read.getBatches().size());
        }

        void sendSome() {
            for (int steps = 0; steps < RECORDS_PER_TURN && exchange.link().isReady() && !batches.isEmpty(); steps++) {
                if (cursor == null && isCrowdedOut()) {
                    batches.clear();
                } else if (cursor == null) {
                    cursor = open(batches.element());
                } else if (!cursor.advance()) {
                    place.pass(batches.remove());
                    cursor = null;
                } else if (place.wants(cursor.offset())) {
                    exchange.link()
                            .send(ReadResponse.newBuilder()
                                    .setRecord(PlainRecords.at(cursor, place.index()))
                                    .build());
                }
            }
            if (batches.isEmpty()) {
                delivery = null;
                place.goOn(read.getEndOffset());
            }
        }

        /** What other streams have decompressed since this read began may leave no room. It then reads again later. */
        private boolean isCrowdedOut() {
            if (batches.element().compression() == Compression.NONE) {
                return false;
            }
            hold(0);
            return memory.isOverrun();
        }

        private RecordCursor open(RecordBatch batch) {
            if (!batch.checksumMatches()) {
                throw new RefusedException(Refusal.of(
                        ErrorCode.CORRUPT_BATCH,
                        "The batch at offset %d of partition %d does not match its checksum. Read it"
                                + " again, and check the leader's disk.",
                        batch.baseOffset(),
                        place.index()));
            }
            RecordCursor records = batch.records();
            hold((long) read.getBatches().size() + records.inflatedBytes());
            return records;
        }
    }
}
