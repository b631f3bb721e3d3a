package io.keelson.kafka.fuzz;

import io.keelson.kafka.KafkaApis;
import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Directory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/**
 * A target for Jazzer. The first two bytes choose an API and a version, and the rest is the body, or else raw bytes.
 */
public final class ListenerFuzzer {
    /** A node for each input would be too slow, and one for all of them would fill up. */
    private static final int INPUTS_PER_NODE = 500;

    private static final int SEEDS_PER_VERSION = 4;

    private static Subject subject;
    private static int inputs;

    private ListenerFuzzer() {}

    public static void fuzzerInitialize() {
        subject = new Subject();
    }

    public static void fuzzerTestOneInput(byte[] input) {
        if (++inputs % INPUTS_PER_NODE == 0) {
            subject = new Subject();
        }
        feed(subject, input);
    }

    /** Writes inputs to start from into a folder. */
    public static void main(String[] arguments) throws IOException {
        Nonsense nonsense = new Nonsense(new Random(1), Directory.uuidOf(new Subject().topic));
        for (Api<?, ?> api : Subject.APIS) {
            for (int version = api.minVersion(); version <= api.maxVersion(); version++) {
                for (int each = 0; each < SEEDS_PER_VERSION; each++) {
                    byte[] body = nonsense.bodyOf(api.key(), version);
                    Files.write(
                            Path.of(arguments[0], api.name() + "-" + version + "-" + each),
                            ByteBuffer.allocate(2 + body.length)
                                    .put((byte) api.key())
                                    .put((byte) version)
                                    .put(body)
                                    .array());
                }
            }
        }
    }

    static void feed(Subject target, byte[] input) {
        Api<?, ?> api = input.length < 2 ? null : KafkaApis.ALL.get((int) input[0]);
        target.take(api == null ? input : Subject.frameOf(api, input[1], Arrays.copyOfRange(input, 2, input.length)));
    }
}
