package io.keelson.chaos.bank;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.model.RefusedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out what a replica has committed from its batches alone, without the node's indexes: the next marker of a
 * producer decides that producer's batches.
 */
public final class ReplicaStatement {
    private final Statement statement;
    private final Books books;

    ReplicaStatement(Statement statement, Books books) {
        this.statement = statement;
        this.books = books;
    }

    public void sawFolder(Disk disk, Path folder) throws IOException {
        List<RecordBatch> batches = new ArrayList<>();
        try (StoredLog log = StoredLog.open(disk, folder)) {
            for (int segment = 0; segment < log.segments().size(); segment++) {
                log.forEachBatch(segment, batches::add);
            }
        } catch (DamageException | RefusedException damage) {
            report(Kind.LOST, "is damaged: " + damage.getMessage());
        }
        sawLog(batches);
    }

    /** Sees the whole log, at a time when no transaction should be open. */
    public void sawLog(List<RecordBatch> batches) {
        Map<Long, Marker> nextMarkers = new HashMap<>();
        Deque<RecordBatch> committed = new ArrayDeque<>();
        for (int index = batches.size() - 1; index >= 0; index--) {
            RecordBatch batch = batches.get(index);
            if (batch.isMarker()) {
                nextMarkers.put(batch.producerId(), Marker.in(batch));
            } else if (batch.recordCount() > 0) {
                Marker marker = nextMarkers.get(batch.producerId());
                if (marker == null || marker.producerEpoch() != batch.producerEpoch() + 1) {
                    report(Kind.STUCK, "has no marker for the transaction at offset " + batch.baseOffset());
                } else if (marker.commits()) {
                    committed.addFirst(batch);
                }
            }
        }
        for (RecordBatch batch : committed) {
            for (RecordCursor record = batch.records(); record.advance(); ) {
                statement.saw(record.offset(), record.value());
            }
        }
        statement.reached(Long.MAX_VALUE);
    }

    private void report(Kind kind, String what) {
        books.report(kind, "%s: %s %s".formatted(statement.partition(), statement.witness(), what));
    }
}
