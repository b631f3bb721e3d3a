package io.keelson.log;

import io.keelson.proto.peer.v1.Loss;
import io.keelson.replication.log.EpochHistory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An epoch history as the files of a log hold it. */
final class EpochCodec {
    private EpochCodec() {}

    static int sizeOf(EpochHistory epochs) {
        return 2 * Integer.BYTES
                + epochs.starts().size() * (Integer.BYTES + Long.BYTES)
                + epochs.losses().size() * (Integer.BYTES + 2 * Long.BYTES);
    }

    static void encode(EpochHistory epochs, ByteBuffer bytes) {
        bytes.putInt(epochs.starts().size());
        epochs.starts().forEach(start -> bytes.putInt(start.epoch()).putLong(start.offset()));
        bytes.putInt(epochs.losses().size());
        epochs.losses()
                .forEach(loss ->
                        bytes.putInt(loss.getEpoch()).putLong(loss.getOffset()).putLong(loss.getEndOffset()));
    }

    static EpochHistory decode(ByteBuffer bytes) {
        List<EpochHistory.Start> starts = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            starts.add(new EpochHistory.Start(bytes.getInt(), bytes.getLong()));
        }
        List<Loss> losses = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            losses.add(Loss.newBuilder()
                    .setEpoch(bytes.getInt())
                    .setOffset(bytes.getLong())
                    .setEndOffset(bytes.getLong())
                    .build());
        }
        return new EpochHistory(starts, losses);
    }
}
