package io.keelson.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The batches that compaction leaves: thinned ones, and gaps. */
class ThinningTest {
    private static final String LONG = "x".repeat(1000);

    @ParameterizedTest
    @EnumSource
    void aBatchThatIsThinnedTwiceKeepsItsOffsetsProducerAndCodec(Compression codec) {
        RecordBatch batch = Batches.builderOf("a", LONG, "c", "d", "e").build(codec, 7, (short) 2, 40);
        batch.stamp(100, 3);
        ByteBuffer original = ByteBuffer.allocate(batch.sizeBytes()).put(batch.bytes());

        RecordBatch thinned = Thinning.without(Thinning.without(batch, places(0, 4)), places(1));

        assertThat(Batches.valuesOf(List.of(thinned))).containsExactly(LONG, "d");
        assertThat(thinned).hasToString("batch [100, 105) of epoch 3");
        assertThat(List.of(thinned.producerId(), (long) thinned.producerEpoch(), (long) thinned.baseSequence()))
                .containsExactly(7L, 2L, 40L);
        assertThat(thinned.compression()).isEqualTo(codec);
        assertThat(thinned.checksumMatches()).isTrue();
        assertThat(batch.bytes()).isEqualTo(original.flip());
    }

    @ParameterizedTest
    @EnumSource
    void whatIsLeftIsNotCompressedIfThatWouldMakeItLarger(Compression codec) {
        RecordBatch thinned = Thinning.without(Batches.builderOf("a", LONG).build(codec), places(1));

        assertThat(thinned.compression()).isEqualTo(Compression.NONE);
        assertThat(Batches.valuesOf(List.of(thinned))).containsExactly("a");
    }

    @Test
    void theLatestTimestampIsThatOfTheRecordsLeftOrTheLeadersOwn() {
        RecordBatch batch = new BatchBuilder(0)
                .add(10, null, null, List.of())
                .add(30, null, null, List.of())
                .add(20, null, null, List.of())
                .build(Compression.NONE);
        assertThat(Thinning.without(batch, places(1)).maxTimestampMillis()).isEqualTo(20);

        batch.stampAppendTime(5);
        RecordBatch thinned = Thinning.without(batch, places(1));
        assertThat(thinned.hasAppendTime()).isTrue();
        assertThat(thinned.maxTimestampMillis()).isEqualTo(5);
    }

    @Test
    void aGapHoldsUpToTheLargestIntOfOffsetsAndCanBeEnteredAnywhere() {
        long endOffset = 10L + Integer.MAX_VALUE;
        RecordBatch gap = EmptyBatches.gap(10, endOffset, 3);

        assertThat(gap.endOffset()).isEqualTo(endOffset);
        assertThat(gap.records().advance()).isFalse();
        assertThat(gap.from(10)).isSameAs(gap);
        assertThat(gap.from(endOffset - 1).bytes())
                .isEqualTo(EmptyBatches.gap(endOffset - 1, endOffset, 3).bytes());
        assertThatThrownBy(() -> EmptyBatches.gap(9, endOffset, 3)).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void aLossIsNoGapAndIsNeverCut() {
        RecordBatch loss = EmptyBatches.loss(5);

        assertThat(List.of(
                        loss.isLoss(), loss.isGap(), EmptyBatches.gap(0, 5, 0).isLoss()))
                .containsExactly(true, false, false);
        assertThat(loss.from(3)).isSameAs(loss);
    }

    static BitSet places(int... places) {
        return IntStream.of(places).collect(BitSet::new, BitSet::set, BitSet::or);
    }
}
