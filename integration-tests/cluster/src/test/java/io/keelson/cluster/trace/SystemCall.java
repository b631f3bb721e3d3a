package io.keelson.cluster.trace;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A write or a sync that succeeded, as {@code strace -f -ttt -T -y -xx} shows it. Times are on the machine's clock, so
 * those of different processes can be compared.
 *
 * @param file the path behind the descriptor, or {@code socket:[inode]}
 */
record SystemCall(String name, String file, String arguments, int result, long beganMicros, long returnedMicros) {
    private static final String UNFINISHED = " <unfinished ...>";
    private static final String RESUMED = " resumed>";
    private static final Pattern LINE = Pattern.compile("(\\d+) +(\\d+\\.\\d{6}) (.*)");
    private static final Pattern CALL = Pattern.compile(
            "\\d+ +(\\d+\\.\\d{6}) (\\w+)\\(\\d+<([^>]*)>(.*)\\) += (\\d+)(?: \\(DELAYED\\))? <(\\d+\\.\\d{6})>");
    private static final Pattern TEXT = Pattern.compile("\"([^\"]*)\"");

    /** Joins the halves of calls that another thread's line came between. */
    static List<SystemCall> parse(Stream<String> trace) {
        Map<String, String> unfinishedByThread = new HashMap<>();
        List<SystemCall> calls = new ArrayList<>();
        trace.map(LINE::matcher).filter(Matcher::matches).forEach(line -> {
            String text = line.group();
            if (text.endsWith(UNFINISHED)) {
                unfinishedByThread.put(line.group(1), text.substring(0, text.length() - UNFINISHED.length()));
                return;
            }
            if (line.group(3).startsWith("<... ")) {
                text = unfinishedByThread.remove(line.group(1))
                        + text.substring(text.indexOf(RESUMED) + RESUMED.length());
            }
            CALL.matcher(text).results().map(SystemCall::from).forEach(calls::add);
        });
        calls.sort(Comparator.comparingLong(SystemCall::beganMicros));
        return calls;
    }

    boolean isSync() {
        return name.equals("fdatasync") || name.equals("fsync");
    }

    /** As much as the call took, which may be less than it was offered. */
    ByteString written() {
        ByteString offered = ByteString.copyFrom(TEXT.matcher(arguments)
                .results()
                .map(text -> unescape(text.group(1)))
                .toList());
        if (offered.size() < result || arguments.contains("\"...")) {
            throw new AssertionError("strace cut short a write of " + result + " bytes to " + file + ". Raise its -s.");
        }
        return offered.substring(0, result);
    }

    private static SystemCall from(MatchResult call) {
        long beganMicros = micros(call.group(1));
        return new SystemCall(
                call.group(2),
                unescape(call.group(3)).toStringUtf8(),
                call.group(4),
                Integer.parseInt(call.group(5)),
                beganMicros,
                beganMicros + micros(call.group(6)));
    }

    private static ByteString unescape(String text) {
        return text.startsWith("\\x") ? ByteString.fromHex(text.replace("\\x", "")) : ByteString.copyFromUtf8(text);
    }

    private static long micros(String seconds) {
        return Long.parseLong(seconds.replace(".", ""));
    }
}
