package io.keelson.cluster.trace;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Names the things that a node must have on its disk before it vouches for them, and finds them in its writes. */
public final class Facts {
    private static final Pattern MARK = Pattern.compile("\\[record \\d+ of partition \\d+]");
    private static final int WAL_RECORD_HEADER_BYTES = 7;
    private static final int WAL_WHOLE_RECORD = 1;
    private static final int WRITE_BATCH_HEADER_BYTES = 12;

    private Facts() {}

    /** The value that the record at this place must have. */
    public static String record(int partition, long offset) {
        return "[record %d of partition %d]".formatted(offset, partition);
    }

    static String vote(long term) {
        return "[vote in term " + term + "]";
    }

    static String entry(long index) {
        return "[Raft entry " + index + "]";
    }

    static List<String> in(SystemCall write) {
        if (write.file().contains("/rocksdb/") && write.file().endsWith(".log")) {
            return inWriteAheadLog(write.written());
        }
        // A segment, unlike the node's own log of events, is named for an offset.
        return write.file().matches(".*/\\d+\\.(log|redo)")
                ? MARK.matcher(write.written().toString(StandardCharsets.ISO_8859_1))
                        .results()
                        .map(MatchResult::group)
                        .toList()
                : List.of();
    }

    /** RocksDB writes each batch by itself, and in one piece while its log is within the first block of 32 KiB. */
    private static List<String> inWriteAheadLog(ByteString written) {
        assertThat(written.byteAt(WAL_RECORD_HEADER_BYTES - 1))
                .as("the type of a record in RocksDB's log")
                .isEqualTo((byte) WAL_WHOLE_RECORD);
        List<String> facts = new ArrayList<>();
        CodedInputStream batch = written.substring(WAL_RECORD_HEADER_BYTES + WRITE_BATCH_HEADER_BYTES)
                .newCodedInput();
        try {
            while (!batch.isAtEnd()) {
                boolean isPut = batch.readRawByte() == 1;
                byte key = batch.readBytes().byteAt(0);
                ByteString value = batch.readBytes();
                if (isPut && key == 'e') {
                    facts.add(entry(RaftEntry.parseFrom(value).getIndex()));
                } else if (isPut && key == 'h' && RaftHardState.parseFrom(value).hasVote()) {
                    facts.add(vote(RaftHardState.parseFrom(value).getTerm()));
                }
            }
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
        return facts;
    }
}
