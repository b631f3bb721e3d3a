package io.keelson.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.keelson.bench.Payloads;
import io.keelson.bench.SdkClients;
import io.keelson.client.Admin;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.SettingType;
import io.keelson.settings.Settings;
import io.keelson.tools.CommandFailedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Measures a cluster from this machine, on topics of its own that it deletes afterwards. */
@Command(
        name = "bench",
        description = "Measures throughput and latency, or compares producer settings on your own data.")
final class BenchCommand implements Runnable {
    private static final int DEFAULT_RECORD_BYTES = 1000;
    private static final int MAX_SAMPLE_BYTES = 64 << 20;
    private static final int MAX_SAMPLE_LINES = 1_000_000;

    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(
            names = "--duration",
            paramLabel = "SECONDS",
            converter = Within.Seconds.class,
            description = "How long each measurement lasts. Default: 10, or 3 in a sweep.")
    private int seconds;

    @Option(names = "--partitions", paramLabel = "N", converter = Partitions.class, description = "Default: 6.")
    private int partitions = 6;

    @Option(
            names = "--record-size",
            paramLabel = "BYTES",
            converter = Size.class,
            description = "Writes random values of this size. Default: 1000.")
    private int recordBytes;

    @Option(
            names = "--sample",
            paramLabel = "FILE",
            description = "Writes the lines of this file instead, over and over.")
    private @Nullable Path sample;

    @Option(
            names = "--rate",
            paramLabel = "N",
            converter = Rate.class,
            description = "Records a second while latency is measured. Default: 1000.")
    private int rate = 1000;

    @Option(
            names = "--max-bytes",
            paramLabel = "N",
            converter = Volume.class,
            description = "The most that one measurement writes, to spare the disks. Default: 2000000000.")
    private long maxBytes = 2_000_000_000L;

    @Option(names = "--set", paramLabel = "key=value", description = "A producer setting, such as linger.ms=20.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--sweep",
            description = "Measures each combination of batch.size, linger.ms and compression.type. Needs --sample.")
    private boolean sweeps;

    @Option(
            names = "--batch-sizes",
            paramLabel = "BYTES",
            split = ",",
            description = "For --sweep. Default: 16384,262144.")
    private List<String> batchSizes = List.of();

    @Option(names = "--lingers", paramLabel = "MS", split = ",", description = "For --sweep. Default: 0,20.")
    private List<String> lingers = List.of();

    @Option(names = "--codecs", paramLabel = "CODEC", split = ",", description = "For --sweep. Default: none,lz4,zstd.")
    private List<String> codecs = List.of();

    @Option(names = "--json", description = "Prints JSON instead of a table.")
    private boolean json;

    @Mixin
    private Connection connection = new Connection();

    BenchCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        List<Map<String, String>> variants = variants();
        variants.forEach(this::requireUsable);
        Payloads payloads = payloads();
        Duration each = Duration.ofSeconds(seconds > 0 ? seconds : sweeps ? 3 : 10);
        BenchTrial.Shape shape = new BenchTrial.Shape(partitions, each, maxBytes, rate);
        long pacedBytes = (long) (shape.pacedRecords() * payloads.meanSizeBytes());
        if (pacedBytes > maxBytes) {
            throw wrongUsage("Measuring latency would write " + pacedBytes + " bytes, which is over --max-bytes."
                    + " Lower --rate or --duration, or raise --max-bytes.");
        }
        List<BenchTrial.Result> results = new ArrayList<>();
        try (Interruption ignored = new Interruption();
                Admin admin = connection.admin(terminal)) {
            BenchTrial trial = new BenchTrial(
                    admin, new SdkClients(connection.settings(), new Troubles(terminal)), payloads, shape, terminal);
            terminal.say("Warming up.");
            Map<String, Map<String, String>> oneForEachCodec = new LinkedHashMap<>();
            variants.forEach(variant -> oneForEachCodec.putIfAbsent(
                    variant.getOrDefault(ProducerSettings.COMPRESSION_TYPE.name(), ""), variant));
            oneForEachCodec.values().forEach(trial::warmUp);
            for (Map<String, String> variant : variants) {
                terminal.say("Measuring, %d of %d.".formatted(results.size() + 1, variants.size()));
                results.add(trial.measure(variant));
            }
        }
        BenchReport report = new BenchReport(results, shape);
        terminal.print(json ? Json.text(report.toJson()) : sweeps ? report.sideBySide() : report.inFull());
    }

    private void requireUsable(Map<String, String> variant) {
        for (Setting<?> own : List.of(ClientSettings.BOOTSTRAP_SERVERS, ProducerSettings.TRANSACTIONAL_ID)) {
            if (variant.containsKey(own.name())) {
                throw wrongUsage(
                        "bench cannot --set %s. It writes to --bootstrap, without transactions.".formatted(own.name()));
            }
        }
        Settings producer = ProducerSettings.CATALOG.parse(variant);
        ProducerOptions.from(producer);
        if (producer.get(ProducerSettings.BUFFER_MEMORY) > Runtime.getRuntime().maxMemory() / 3) {
            throw wrongUsage("That buffer.memory is over a third of this command's heap."
                    + " Lower it, or raise -Xmx in KEELSON_JAVA_OPTS.");
        }
    }

    private List<Map<String, String>> variants() {
        if (!sweeps && Stream.of(batchSizes, lingers, codecs).anyMatch(values -> !values.isEmpty())) {
            throw wrongUsage("--batch-sizes, --lingers and --codecs are for --sweep. Use --set for one value.");
        }
        if (!sweeps) {
            return List.of(settings);
        }
        if (sample == null) {
            throw wrongUsage("--sweep needs --sample, since what a codec achieves depends on the data.");
        }
        List<Map<String, String>> variants = new ArrayList<>();
        for (String batchSize : valuesOf(ProducerSettings.BATCH_SIZE, batchSizes, "16384", "262144")) {
            for (String linger : valuesOf(ProducerSettings.LINGER_MS, lingers, "0", "20")) {
                for (String codec : valuesOf(ProducerSettings.COMPRESSION_TYPE, codecs, "none", "lz4", "zstd")) {
                    Map<String, String> variant = new LinkedHashMap<>(settings);
                    variant.put(ProducerSettings.BATCH_SIZE.name(), batchSize);
                    variant.put(ProducerSettings.LINGER_MS.name(), linger);
                    variant.put(ProducerSettings.COMPRESSION_TYPE.name(), codec);
                    variants.add(variant);
                }
            }
        }
        return variants;
    }

    private List<String> valuesOf(Setting<?> setting, List<String> given, String... defaults) {
        String fixed = settings.get(setting.name());
        return !given.isEmpty() ? given : fixed != null ? List.of(fixed) : List.of(defaults);
    }

    private Payloads payloads() {
        if (sample == null) {
            return Payloads.random(recordBytes > 0 ? recordBytes : DEFAULT_RECORD_BYTES);
        }
        if (recordBytes > 0) {
            throw wrongUsage("Give --record-size or --sample, and not both.");
        }
        if (Files.isDirectory(sample)) {
            throw wrongUsage("The sample %s is a folder. Give a file with a record on each line."
                    .formatted(UserText.quote(sample.toString())));
        }
        try (InputStream in = Files.newInputStream(sample)) {
            // Latin-1 keeps every byte as it is.
            String text = new String(in.readNBytes(MAX_SAMPLE_BYTES), ISO_8859_1);
            List<byte[]> lines = (in.read() < 0 ? text : text.substring(0, text.lastIndexOf('\n') + 1))
                    .lines()
                    .filter(line -> !line.isEmpty())
                    .limit(MAX_SAMPLE_LINES)
                    .map(line -> line.getBytes(ISO_8859_1))
                    .toList();
            if (lines.isEmpty()) {
                throw new CommandFailedException("The sample %s has no lines. Give a file with a record on each."
                        .formatted(UserText.quote(sample.toString())));
            }
            if (lines.stream().mapToLong(line -> line.length).sum() < 1 << 20) {
                terminal.say(
                        "The sample is under 1 MB, so a batch may hold repeats and compress better than real data.");
            }
            return Payloads.of(lines);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(spec).commandLine(), message);
    }

    static final class Partitions extends Within<Integer> {
        Partitions() {
            super(SettingType.ints(1, Limits.MAX_PARTITIONS_PER_TOPIC));
        }
    }

    static final class Size extends Within<Integer> {
        Size() {
            super(SettingType.ints(1, 1_000_000));
        }
    }

    static final class Rate extends Within<Integer> {
        Rate() {
            super(SettingType.ints(1, 1_000_000));
        }
    }

    static final class Volume extends Within<Long> {
        Volume() {
            super(SettingType.longs(1, Long.MAX_VALUE));
        }
    }
}
