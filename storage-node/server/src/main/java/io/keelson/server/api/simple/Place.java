package io.keelson.server.api.simple;

import io.keelson.batch.RecordBatch;
import io.keelson.broker.RoutedCalls;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.BatchesRead;
import io.keelson.proto.peer.v1.FindBound;
import io.keelson.proto.peer.v1.ReadBatches;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Where a stream stands in one partition. It finds its start and its end, and then waits with the leader, holding no
 * memory, until there is something to read. It has one call under way at most, and keeps its seat until that has ended.
 */
final class Place {
    private static final int WAIT_MILLIS = 5000;
    private static final long UNKNOWN = -1;

    private final Exchange<?> exchange;
    private final RoutedCalls leaders;
    private final PartitionId partition;
    private final ReadRequest request;
    private final Isolation isolation;
    private final RecordStream stream;
    private final Retries retries;
    private final Seats seats;
    private long offset = UNKNOWN;
    private long endOffset;
    private OptionalInt lastEpoch = OptionalInt.empty();
    private boolean seeksBeginning;
    private boolean isAnnounced;
    private boolean isAsking;

    Place(Exchange<?> exchange, PartitionId partition, ReadRequest request, RecordStream stream, Seats seats) {
        this.exchange = exchange;
        this.leaders = exchange.broker().routed();
        this.partition = partition;
        this.request = request;
        this.isolation = request.getReadUncommitted() ? Isolation.READ_UNCOMMITTED : Isolation.READ_COMMITTED;
        this.stream = stream;
        this.retries = new Retries(exchange, stream::fail);
        this.seats = seats;
        this.endOffset = request.getUntilEnd() ? UNKNOWN : Long.MAX_VALUE;
        exchange.atEnd(() -> {
            if (!isAsking) {
                seats.free();
            }
        });
    }

    int index() {
        return partition.index();
    }

    void startAt(long given, OptionalInt epochBefore) {
        offset = given;
        lastEpoch = epochBefore;
    }

    /** Takes the steps that end with telling the stream that it can be read, or is done. */
    void advance() {
        if (endOffset == UNKNOWN) {
            find(true, found -> endOffset = found);
        } else if (offset == UNKNOWN) {
            seeksBeginning = request.getStart() == ReadRequest.Start.BEGINNING;
            find(!seeksBeginning, found -> offset = found);
        } else {
            if (!isAnnounced) {
                isAnnounced = true;
                stream.onStart(index(), offset);
            }
            ReadBatches look = readHere()
                    .setMaxWaitMillis(offset < endOffset ? WAIT_MILLIS : 0)
                    .build();
            this.<BatchesRead>ask(done -> leaders.read(partition, look, done), () -> {}, read -> {
                if (offset >= read.getEndOffset()) {
                    retries.reset(); // Otherwise only the read itself is progress.
                }
                goOn(read.getEndOffset());
            });
        }
    }

    /** Exactly one of the two is called. If it is the second, the place goes on by itself. */
    void read(int maxBytes, Consumer<BatchesRead> onRead, Runnable onNothing) {
        this.<BatchesRead>ask(
                done -> leaders.read(partition, readHere().setMaxBytes(maxBytes).build(), done), onNothing, read -> {
                    retries.reset();
                    onRead.accept(read);
                });
    }

    boolean wants(long recordOffset) {
        return recordOffset >= offset && recordOffset < endOffset;
    }

    void pass(RecordBatch batch) {
        offset = batch.endOffset();
        lastEpoch = batch.leaderEpoch() < 0 ? OptionalInt.empty() : OptionalInt.of(batch.leaderEpoch());
        seeksBeginning = false;
    }

    /** Follows a read, which said how far the log can be read. */
    void goOn(long readableEndOffset) {
        if (offset >= endOffset) {
            stream.onDone();
        } else if (offset < readableEndOffset) {
            stream.onReadable(this);
        } else {
            advance();
        }
    }

    private ReadBatches.Builder readHere() {
        ReadBatches.Builder read = ReadBatches.newBuilder().setOffset(offset).setIsolation(isolation);
        lastEpoch.ifPresent(read::setLastEpoch);
        return read;
    }

    private void find(boolean isEnd, LongConsumer onFound) {
        FindBound bound =
                FindBound.newBuilder().setIsEnd(isEnd).setIsolation(isolation).build();
        this.<Long>ask(done -> leaders.find(partition, bound, done), () -> {}, found -> {
            onFound.accept(found);
            advance();
        });
    }

    private <T> void ask(Consumer<Consumer<Answer<T>>> call, Runnable onNothing, Consumer<T> onAnswer) {
        isAsking = true;
        call.accept(answer -> {
            isAsking = false;
            if (exchange.hasEnded()) {
                seats.free();
                onNothing.run();
                return;
            }
            answer.handle(onAnswer, refusal -> {
                onRefused(refusal);
                onNothing.run();
            });
        });
    }

    private void onRefused(Refusal refusal) {
        if (refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE && seeksBeginning) {
            offset = UNKNOWN; // Retention has moved it since it was found.
            advance();
        } else {
            retries.after(exchange.orDeletion(refusal, partition), this::advance);
        }
    }
}
