package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Counter;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySieveTest {
    private final TestNode node = new TestNode(1).start();
    private final LogFolder folder =
            new LogFolder(TestNode.ORDERS, node.disk, new OpenFiles(node.disk, 1, new Counter()), TestNode.DATA, "");
    private final BitSet superseded = new BitSet();

    @BeforeEach
    void createFolder() throws IOException {
        folder.create();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, Integer.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE})
    void keysThatShareASlotAndAChainAndAllButOneWordOfTheirDigestsAreNotConfused(long weakHash) throws IOException {
        KeySieve sieve = sieve(512, 500);
        Map<Integer, Integer> latest = new HashMap<>();
        for (int number = 0; number < 500; number++) {
            int key = node.random.nextInt(100);
            sieve.add(new long[] {weakHash, weakHash, weakHash, key, number});
            latest.put(key, number);
        }
        settle(sieve);

        superseded.flip(0, 500);
        assertThat(superseded.stream()).containsExactlyInAnyOrderElementsOf(latest.values());
    }

    @ParameterizedTest
    @ValueSource(ints = {10_000, 50_000})
    void eachKeyThatDoesNotFitIsWrittenOnceAndReadOnce(int keyCount) throws IOException {
        KeySieve sieve = sieve(512 << 10, 2 * keyCount);
        addTwice(sieve, keyCount);
        settle(sieve);

        assertThat(superseded.nextClearBit(0))
                .isEqualTo(superseded.cardinality())
                .isEqualTo(keyCount);
        assertThat(sieve.movedBytes()).isBetween(1L, 2L * keyCount * (2 * Spill.ENTRY_BYTES + 1));
    }

    @Test
    void keysThatFitTouchNoFile() throws IOException {
        KeySieve sieve = sieve(512 << 10, 2000);
        addTwice(sieve, 1000);
        settle(sieve);

        assertThat(superseded.cardinality()).isEqualTo(1000);
        assertThat(node.files("")).isEmpty();
    }

    @Test
    void aFlipInTheScratchFileFailsThePassBeforeItCanCostARecord() throws IOException {
        KeySieve sieve = sieve(512, 200);
        addTwice(sieve, 100);
        node.disk.flipBit(node.files("keys.tmp").get(0), Spill.ENTRY_BYTES - 1, 7);

        assertThatThrownBy(() -> settle(sieve)).hasMessageContaining("does not hold what was written");
        assertThat(superseded.length()).isLessThanOrEqualTo(100);
    }

    private KeySieve sieve(int bufferBytes, int recordCount) {
        FreeSpace space =
                new FreeSpace(node.folder, node.loop, new DiskJobs(Runnable::run, node.loop, 1), Settings.NONE);
        return new KeySieve(new Spill(folder, space), bufferBytes, recordCount, number -> superseded.set((int) number));
    }

    private static void addTwice(KeySieve sieve, int keyCount) throws IOException {
        for (int number = 0; number < 2 * keyCount; number++) {
            sieve.add(ByteBuffer.allocate(Integer.BYTES).putInt(0, number % keyCount), number);
        }
    }

    private static void settle(KeySieve sieve) throws IOException {
        for (boolean isSettled = false; !isSettled; ) {
            isSettled = sieve.settle();
        }
    }
}
