package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Acl;
import io.keelson.client.Acl.Operation;
import io.keelson.client.Acl.Resource;
import io.keelson.security.Permissions;
import io.keelson.security.Principals;
import io.keelson.settings.SettingType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The arguments that name some ACLs: each operation on each resource, or those that a producer or a consumer needs. */
final class AclChoice {
    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Parameters(paramLabel = "PRINCIPAL", description = "Such as ann, CN=ann or ann@EXAMPLE.COM, or '*' for everyone.")
    private String principal = "";

    @Option(
            names = "--operation",
            paramLabel = "OP,...",
            split = ",",
            converter = Operations.class,
            description = "all, read, write, create, delete, alter, describe, describe-configs or alter-configs.")
    private List<Operation> operations = new ArrayList<>();

    @Option(names = "--producer", description = "Short for write, on the topics and the transactional ids.")
    private boolean isProducer;

    @Option(names = "--consumer", description = "Short for read, on the topics and the groups.")
    private boolean isConsumer;

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            description = "Or '*' for all. This and the next two may be repeated.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--group", paramLabel = "NAME", description = "A consumer group.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--transactional-id", paramLabel = "NAME", description = "A producer's transactional.id.")
    private List<String> transactionalIds = new ArrayList<>();

    @Option(names = "--cluster", description = "The cluster itself.")
    private boolean isCluster;

    @Option(names = "--prefixed", description = "Each name stands for all that begin with it.")
    private boolean isPrefixed;

    @Option(names = "--deny", description = "Denies it, whatever else allows it.")
    private boolean isDenial;

    @Option(names = "--host", paramLabel = "IP", description = "Only for clients at this address.")
    private String host = Acl.ANY;

    static final class Operations extends Within<Operation> {
        Operations() {
            super(SettingType.parsedBy(
                    "one of "
                            + Stream.of(Operation.values())
                                    .map(Permissions::wordFor)
                                    .collect(Collectors.joining(", ")),
                    word -> Operation.valueOf(word.toUpperCase(Locale.ROOT).replace('-', '_'))));
        }
    }

    /** It may be given with or without its kind. */
    static String principalOf(String given) {
        return Principals.isValid(given) ? given : Principals.named(given);
    }

    List<Acl> acls() {
        List<Acl> acls = Stream.of(
                        on(Resource.TOPIC, topics, isProducer, isConsumer),
                        on(Resource.GROUP, groups, false, isConsumer),
                        on(Resource.TRANSACTIONAL_ID, transactionalIds, isProducer, false),
                        on(Resource.CLUSTER, isCluster ? List.of(Acl.ANY) : List.of(), false, false))
                .flatMap(List::stream)
                .distinct()
                .toList();
        if (acls.isEmpty()) {
            throw wrong("Name what it is for, with --topic, --group, --transactional-id or --cluster.");
        }
        return acls;
    }

    private List<Acl> on(Resource resource, List<String> names, boolean writes, boolean reads) {
        List<Operation> all = new ArrayList<>(operations);
        if (writes) {
            all.add(Operation.WRITE);
        }
        if (reads) {
            all.add(Operation.READ);
        }
        if (all.isEmpty() && !names.isEmpty()) {
            throw wrong("Nothing says what may be done to the %s. Give --operation."
                    .formatted(Permissions.wordFor(resource)));
        }
        return names.stream()
                .flatMap(name -> all.stream()
                        .map(operation -> new Acl(
                                principalOf(principal),
                                isDenial,
                                operation,
                                resource,
                                name,
                                isPrefixed && resource != Resource.CLUSTER,
                                host)))
                .toList();
    }

    private ParameterException wrong(String message) {
        return new ParameterException(requireNonNull(command).commandLine(), message);
    }
}
