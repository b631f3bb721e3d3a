package io.keelson.quorum.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftMember;
import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.proto.peer.v1.RaftSnapshotHeader;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.quorum.raft.StoreWrite;
import io.keelson.quorum.raft.StoredState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class RocksRaftStoreTest {
    private static final RaftConfig ONE_OF_THREE = config(List.of(1, 2, 3), Optional.empty());
    private static final RaftConfig ONLY_VOTER = config(List.of(1), Optional.empty());

    @TempDir
    Path folder;

    /** The ways in which a closed store of three writes, the last two still in RocksDB's WAL, can be harmed. */
    enum Damage {
        WAL_TAIL_LOST,
        WAL_BYTE_FLIPPED,
        WAL_DELETED,
        TABLE_BYTE_FLIPPED,
        TABLE_DELETED,
        MANIFEST_BYTE_FLIPPED,
        DATABASE_DELETED,
        ENTRY_MISSING,
        GUARD_DELETED,
        GUARD_ZEROED,
        GUARD_OF_ANOTHER_STORE
    }

    @BeforeAll
    static void loadNativeLibraryOnce(@TempDir Path nativeFolder) {
        RocksRaftStore.loadNativeLibrary(nativeFolder);
    }

    @Test
    void aNewStoreIsBlank() throws IOException {
        assertThat(reopen(ONLY_VOTER)).isEqualTo(StoredState.BLANK);
        assertThat(reopen(ONLY_VOTER)).isEqualTo(StoredState.BLANK);
    }

    @Test
    void appendsTruncationsAndSnapshotsAreReadBackAsTheFakeHasThem() throws IOException {
        MemoryRaftStore fake = new MemoryRaftStore();
        List<StoreWrite> writes = List.of(
                append(1, 1, 300),
                append(2, 5, 6),
                new StoreWrite(state(2), Optional.of(snapshot(4, 0)), entries(2, 7, 9), 9),
                new StoreWrite(state(3), Optional.of(snapshot(7, 0)), List.of(), 7),
                new StoreWrite(state(4), Optional.of(snapshot(20, 0)), entries(4, 21, 22), 22));

        for (StoreWrite write : writes) {
            write(write);
            fake.write(write);
            assertThat(reopen(ONLY_VOTER)).isEqualTo(fake.contents());
        }
    }

    @Test
    void aCrashBetweenATruncationAndItsGuardIsNotDamage() throws IOException {
        write(append(1, 1, 10));
        byte[] oldGuard = Files.readAllBytes(guard());
        write(append(2, 3, 3));
        Files.write(guard(), oldGuard);

        assertThat(reopen(ONLY_VOTER).lastIndex()).isEqualTo(3);
        assertThat(Files.readAllBytes(guard()))
                .as("the guard, brought up to date")
                .isNotEqualTo(oldGuard);
    }

    @Test
    void aTornWriteThatWasNeverConfirmedIsNotDamage() throws IOException {
        write(append(1, 1, 10));
        byte[] oldGuard = Files.readAllBytes(guard());
        write(append(1, 11, 20));
        Files.write(guard(), oldGuard);
        cutTail(databaseFile(".log"));

        assertThat(reopen(ONLY_VOTER).lastIndex()).isEqualTo(10);
    }

    @Test
    void aTornGuardSlotIsNotDamage() throws IOException {
        write(append(1, 1, 10), append(1, 11, 20));
        flip(guard(), 20);

        assertThat(reopen(ONLY_VOTER).lastIndex()).isEqualTo(20);
    }

    @Test
    void aLostWriteIsNoticedEvenIfItOnlyShortenedTheLog() throws IOException {
        write(append(2, 1, 10), append(2, 3, 3));
        cutTail(databaseFile(".log"));

        assertThatThrownBy(() -> reopen(ONLY_VOTER)).hasMessageContaining("lost writes");
    }

    @Test
    void aSnapshotThatFailsItsChecksumIsDamage() throws IOException {
        write(new StoreWrite(state(1), Optional.of(snapshot(4, 1)), List.of(), 4));

        assertThatThrownBy(() -> reopen(ONLY_VOTER)).hasMessageContaining("snapshot fails its checksum");
    }

    @ParameterizedTest
    @EnumSource
    void aDamagedStoreStopsTheOnlyVoterAndIsOtherwiseSetAside(Damage damage) throws Exception {
        write(append(1, 1, 10));
        write(append(1, 11, 20), append(1, 21, 30));
        inflict(damage);
        Map<Path, ByteString> before = filesIn(folder.resolve("store"));

        assertThatThrownBy(() -> reopen(ONLY_VOTER))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll("is damaged", "only voter", "backup");
        assertThat(filesIn(folder.resolve("store"))).isEqualTo(before);

        assertThat(reopen(ONE_OF_THREE)).isEqualTo(StoredState.BLANK);
        assertThat(filesIn(folder.resolve("damaged-1"))).isEqualTo(before);
        write(append(1, 1, 2));
        assertThat(reopen(ONE_OF_THREE).lastIndex()).isEqualTo(2);
    }

    @Test
    void theOnlyVoterOfAKnownClusterRefusesAMissingStore() throws IOException {
        assertThatThrownBy(() -> reopen(config(List.of(1), Optional.of("known"))))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("missing or empty");
        assertThat(folder).isEmptyDirectory();

        assertThat(reopen(config(List.of(1, 2, 3), Optional.of("known")))).isEqualTo(StoredState.BLANK);
    }

    @Test
    void aCrashDuringCreationLeavesNothingInTheWay() throws IOException {
        Files.createDirectories(folder.resolve("store.new/rocksdb"));
        Files.writeString(folder.resolve("store.new/rocksdb/CURRENT"), "MANI");

        assertThat(reopen(ONLY_VOTER)).isEqualTo(StoredState.BLANK);
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
        write(append(1, 1, 10));
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(guard())).putInt(4, GuardFile.FORMAT_VERSION + 1);
        CRC32C crc = new CRC32C();
        crc.update(bytes.array(), 0, GuardFile.SLOT_BYTES - 4);
        Files.write(
                guard(),
                bytes.putInt(GuardFile.SLOT_BYTES - 4, (int) crc.getValue()).array());
        Map<Path, ByteString> before = filesIn(folder);

        assertThatThrownBy(() -> reopen(ONE_OF_THREE))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("format version 2");
        assertThat(filesIn(folder)).isEqualTo(before);
    }

    @Test
    void aStoreInUseIsRefusedAndNotSetAside() throws IOException {
        try (RocksRaftStore first = RocksRaftStore.open(folder, ONE_OF_THREE)) {
            first.write(append(1, 1, 10));

            assertThatThrownBy(() -> reopen(ONE_OF_THREE))
                    .isInstanceOf(CannotRunException.class)
                    .hasMessageContaining("no other process");
        }
        assertThat(reopen(ONE_OF_THREE).lastIndex()).isEqualTo(10);
    }

    @Test
    void aWriteAfterTheCloseFails() throws IOException {
        RocksRaftStore store = RocksRaftStore.open(folder, ONE_OF_THREE);
        store.close();

        assertThatThrownBy(() -> store.write(append(1, 1, 1))).isInstanceOf(IOException.class);
    }

    private void inflict(Damage damage) throws IOException, RocksDBException {
        switch (damage) {
            case WAL_TAIL_LOST -> cutTail(databaseFile(".log"));
            case WAL_BYTE_FLIPPED -> flip(databaseFile(".log"), 30);
            case WAL_DELETED -> Files.delete(databaseFile(".log"));
            case TABLE_BYTE_FLIPPED -> flip(databaseFile(".sst"), 30);
            case TABLE_DELETED -> Files.delete(databaseFile(".sst"));
            case MANIFEST_BYTE_FLIPPED -> flip(databaseFile("MANIFEST"), 20);
            case DATABASE_DELETED -> Folders.delete(folder.resolve("store/rocksdb"));
            case ENTRY_MISSING -> {
                try (RocksDB rocks =
                        RocksDB.open(folder.resolve("store/rocksdb").toString())) {
                    rocks.delete(
                            ByteBuffer.allocate(9).put((byte) 'e').putLong(5).array());
                }
            }
            case GUARD_DELETED -> Files.delete(guard());
            case GUARD_ZEROED -> Files.write(guard(), new byte[2 * GuardFile.SLOT_SPACING_BYTES]);
            case GUARD_OF_ANOTHER_STORE -> {
                try (GuardFile guard = new GuardFile(guard())) {
                    guard.write(Mark.of(3, state(1).toBuilder().setStoreId(99).build(), 30));
                }
            }
        }
    }

    private void write(StoreWrite... writes) throws IOException {
        try (RocksRaftStore store = RocksRaftStore.open(folder, ONLY_VOTER)) {
            for (StoreWrite write : writes) {
                store.write(write);
            }
        }
    }

    private StoredState reopen(RaftConfig config) throws IOException {
        try (RocksRaftStore store = RocksRaftStore.open(folder, config)) {
            return store.load();
        }
    }

    private Path guard() {
        return folder.resolve("store/guard");
    }

    private Path databaseFile(String namePart) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("store/rocksdb"))) {
            return files.filter(file -> file.getFileName().toString().contains(namePart))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    private static Map<Path, ByteString> filesIn(Path root) throws IOException {
        Map<Path, ByteString> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(root.relativize(file), ByteString.copyFrom(Files.readAllBytes(file)));
            }
        }
        return contents;
    }

    private static void flip(Path file, int position) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[position] ^= 1;
        Files.write(file, bytes);
    }

    private static void cutTail(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length - 5));
    }

    private static RaftConfig config(List<Integer> voterIds, Optional<String> clusterId) {
        return new RaftConfig(1, voterIds, true, clusterId, 2_000, 1 << 20);
    }

    private static RaftHardState state(long term) {
        return RaftHardState.newBuilder()
                .setStoreId(7)
                .setTerm(term)
                .setVote(RaftMember.newBuilder().setNodeId(2).setStoreId(8))
                .build();
    }

    private static StoreWrite append(long term, long firstIndex, long lastIndex) {
        return new StoreWrite(state(term), Optional.empty(), entries(term, firstIndex, lastIndex), lastIndex);
    }

    private static List<RaftEntry> entries(long term, long firstIndex, long lastIndex) {
        return LongStream.rangeClosed(firstIndex, lastIndex)
                .mapToObj(index -> RaftEntry.newBuilder()
                        .setIndex(index)
                        .setTerm(term)
                        .setData(ByteString.copyFromUtf8("entry " + index))
                        .build())
                .toList();
    }

    private static RaftSnapshot snapshot(long index, int checksumError) {
        ByteString data = ByteString.copyFromUtf8("state at " + index);
        CRC32C crc = new CRC32C();
        crc.update(data.toByteArray());
        return RaftSnapshot.newBuilder()
                .setData(data)
                .setHeader(RaftSnapshotHeader.newBuilder()
                        .setIndex(index)
                        .setTerm(1)
                        .setSizeBytes(data.size())
                        .setChecksum((int) crc.getValue() + checksumError))
                .build();
    }
}
