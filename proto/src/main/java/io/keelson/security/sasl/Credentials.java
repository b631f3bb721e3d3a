package io.keelson.security.sasl;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.SaslSettings;
import io.keelson.settings.SecurityProtocol;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a client logs in with. Thread-safe. */
public final class Credentials {
    private static final Pattern JAAS_OPTION =
            Pattern.compile("(\\w++)\\s*+=\\s*+(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|'([^']*+)'|([^\\s;]++))");
    private static final Map<String, Setting<String>> BY_JAAS_OPTION = Map.of(
            "username",
            SaslSettings.USERNAME,
            "password",
            SaslSettings.PASSWORD,
            "keyTab",
            SaslSettings.KEYTAB,
            "principal",
            SaslSettings.PRINCIPAL);

    private final Mechanism mechanism;
    private final Function<String, Conversation> proofs;

    private Credentials(Mechanism mechanism, Function<String, Conversation> proofs) {
        this.mechanism = mechanism;
        this.proofs = proofs;
    }

    /**
     * Reads a client's settings, which need not ask for a login.
     *
     * @throws RefusedException if they contradict each other, or one is missing
     */
    public static Optional<Credentials> in(Settings given) {
        Settings settings = withJaasOptions(given);
        SecurityProtocol protocol = settings.get(ClientSettings.SECURITY_PROTOCOL);
        if (!protocol.hasLogins()) {
            if (settings.isSet(SaslSettings.USERNAME) || settings.isSet(SaslSettings.KEYTAB)) {
                throw invalid("There are credentials, and yet the client would not log in. Set"
                        + " security.protocol to SASL_SSL or SASL_PLAINTEXT.");
            }
            return Optional.empty();
        }
        Mechanism mechanism = settings.get(SaslSettings.MECHANISM);
        if (mechanism == Mechanism.PLAIN && !protocol.hasTls()) {
            throw invalid("PLAIN would send the password unencrypted. Use security.protocol=SASL_SSL, or SCRAM.");
        }
        return Optional.of(new Credentials(
                mechanism,
                switch (mechanism) {
                    case GSSAPI ->
                        new Kerberos(
                                settings.get(SaslSettings.SERVICE_NAME),
                                settings.find(SaslSettings.PRINCIPAL),
                                settings.find(SaslSettings.KEYTAB))::proofFor;
                    case PLAIN ->
                        plain(PlainExamination.tokenOf(
                                settings.get(SaslSettings.USERNAME), settings.get(SaslSettings.PASSWORD)));
                    case SCRAM_SHA_256, SCRAM_SHA_512 ->
                        scram(
                                Scram.of(mechanism),
                                settings.get(SaslSettings.USERNAME),
                                settings.get(SaslSettings.PASSWORD));
                }));
    }

    public Mechanism mechanism() {
        return mechanism;
    }

    /** Begins a login to the node of this name. It may block, and fails as a step does. */
    public Conversation proofFor(String host) {
        return proofs.apply(host);
    }

    /** Only the first login with a salt pays for the derivation. */
    private static Function<String, Conversation> scram(Scram scram, String user, String password) {
        SecureRandom random = new SecureRandom();
        Map<List<Object>, byte[]> latest = new HashMap<>();
        ScramProof.Password remembered = (salt, iterations) -> {
            List<Object> key = List.of(salt, iterations);
            synchronized (latest) {
                latest.keySet().retainAll(List.of(key));
                return latest.computeIfAbsent(key, any -> scram.salted(password, salt.toByteArray(), iterations));
            }
        };
        return host -> new ScramProof(scram, user, remembered, Scram.secret(random));
    }

    private static Function<String, Conversation> plain(byte[] only) {
        return host -> new Conversation() {
            @Override
            public byte[] answer(byte[] token) {
                return only;
            }

            @Override
            public boolean isComplete() {
                return true;
            }
        };
    }

    private static Settings withJaasOptions(Settings given) {
        SortedMap<String, String> all = new TreeMap<>(given.given());
        for (Matcher option =
                        JAAS_OPTION.matcher(given.find(SaslSettings.JAAS_CONFIG).orElse(""));
                option.find(); ) {
            Setting<String> setting = BY_JAAS_OPTION.get(option.group(1));
            String value = Stream.of(option.group(2), option.group(3), option.group(4))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElseThrow();
            if (setting != null) {
                all.putIfAbsent(setting.name(), value.replaceAll("\\\\(.)", "$1"));
            }
        }
        return new Settings(all);
    }

    private static RefusedException invalid(String message) {
        return new RefusedException(new Refusal(ErrorCode.INVALID_SETTING, message));
    }
}
