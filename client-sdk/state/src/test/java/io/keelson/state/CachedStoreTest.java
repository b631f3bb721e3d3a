package io.keelson.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.TopicPartition;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CachedStoreTest {
    private static final Store<byte[], Integer> STORE =
            Store.named("s", Codec.bytes(), Codec.integers()).withoutChangelog();
    private static final byte[] ALPHABET = {0, 1, 0x7f, (byte) 0x80, (byte) 0xfe, (byte) 0xff};

    @TempDir
    Path root;

    private boolean isInUse = true;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itBehavesAsASortedMapWhoseUncommittedUpdatesCanBeUndone(boolean isOnDisk) {
        Random random = new Random(1);
        NavigableMap<String, Integer> committed = new TreeMap<>();
        NavigableMap<String, Integer> model = new TreeMap<>();
        try (StateFolder folder = StateFolder.lock(root);
                Copy copy = new Copy("s-0", isOnDisk ? folder : null)) {
            CachedStore<byte[], Integer> store = storeOn(copy);
            for (int step = 0; step < 6000; step++) {
                byte[] key = keyOf(random);
                byte[] other = keyOf(random);
                int choice = random.nextInt(100);
                if (choice < 60) {
                    store.put(key, step);
                    model.put(hex(key), step);
                } else if (choice < 75) {
                    store.delete(key);
                    model.remove(hex(key));
                } else if (choice < 78) {
                    boolean commits = random.nextInt(4) > 0;
                    store.onEnded(commits);
                    committed = commits ? new TreeMap<>(model) : committed;
                    model = new TreeMap<>(committed);
                } else {
                    assertThat(store.get(key)).isEqualTo(Optional.ofNullable(model.get(hex(key))));
                    assertScan(
                            store.range(key, other),
                            model,
                            each -> each.compareTo(hex(key)) >= 0 && each.compareTo(hex(other)) < 0);
                    assertScan(store.withPrefix(key), model, each -> each.startsWith(hex(key)));
                }
            }
            assertThat(committed).as("more than a page").hasSizeGreaterThan(200);
            assertScan(store.all(), model, each -> true);
            assertScan(storeOn(copy).all(), committed, each -> true);
        }
    }

    @Test
    void updatesOfOneKeyTakeTheRoomOfOne() {
        CachedStore<byte[], Integer> store = storeOn(new Copy("s-0", null));
        store.put(new byte[] {1}, 0);
        long ofOne = store.cachedBytes();

        IntStream.range(0, 1000).forEach(value -> store.put(new byte[] {1}, value));

        assertThat(store.cachedBytes()).isPositive().isEqualTo(ofOne);
    }

    @Test
    void aScanMayChangeTheStoreAndAnArrayMayBeUsedAgain() {
        CachedStore<byte[], Integer> store = storeOn(new Copy("s-0", null));
        byte[] key = new byte[1];
        for (key[0] = 0; key[0] < 6; key[0]++) {
            store.put(key, (int) key[0]);
            store.onEnded(key[0] < 5);
        }

        store.all().forEach(entry -> store.delete(new byte[] {(byte) (entry.getValue() + 1)}));

        assertThat(store.all().map(Map.Entry::getValue)).containsExactly(0, 2, 4);
    }

    @Test
    void itCannotBeUsedOnceTheFunctionHasReturned() {
        CachedStore<byte[], Integer> store = storeOn(new Copy("s-0", null));
        Stream<Map.Entry<byte[], Integer>> scan = store.all();
        isInUse = false;

        assertThatThrownBy(() -> store.put(new byte[0], 1)).hasMessageContaining("Get it from the context");
        assertThatThrownBy(scan::toList).isInstanceOf(IllegalStateException.class);
    }

    private CachedStore<byte[], Integer> storeOn(Copy copy) {
        return new CachedStore<>(STORE, new TopicPartition("changelog", 0), copy, () -> isInUse);
    }

    private static void assertScan(
            Stream<Map.Entry<byte[], Integer>> scan, Map<String, Integer> model, Predicate<String> covers) {
        assertThat(scan.map(entry -> Map.entry(hex(entry.getKey()), entry.getValue()))
                        .toList())
                .isEqualTo(model.entrySet().stream()
                        .filter(entry -> covers.test(entry.getKey()))
                        .toList());
    }

    private static byte[] keyOf(Random random) {
        byte[] key = new byte[random.nextInt(5)];
        for (int at = 0; at < key.length; at++) {
            key[at] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }

    private static String hex(byte[] key) {
        return HexFormat.of().formatHex(key);
    }
}
