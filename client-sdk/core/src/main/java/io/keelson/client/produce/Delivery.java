package io.keelson.client.produce;

import io.keelson.client.WriteException;
import io.keelson.loop.Alarm;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** How far one batch has got. Owned by the loop, and changed only by the batch's {@link Lane}. */
final class Delivery {
    final Batch batch;
    final Lane lane;
    final long serial;
    final long openedMillis;

    Alarm linger = Alarm.NONE;

    @Nullable
    Identity identity;

    int attempts;

    /** The tag of the attempt that awaits an answer, or 0. */
    long tag;

    long sentMillis;

    /** Whether every earlier batch had ended when the last attempt was sent. */
    boolean wasSentFirst;

    /** Whether some attempt may have written it. Once true, it stays true. */
    boolean isInDoubt;

    boolean hasEnded;
    OptionalLong baseOffset = OptionalLong.empty();
    OptionalInt leaderEpoch = OptionalInt.empty();

    @Nullable
    WriteException failure;

    Delivery(Batch batch, Lane lane, long serial, long openedMillis) {
        this.batch = batch;
        this.lane = lane;
        this.serial = serial;
        this.openedMillis = openedMillis;
    }

    boolean isInFlight() {
        return tag != 0;
    }
}
