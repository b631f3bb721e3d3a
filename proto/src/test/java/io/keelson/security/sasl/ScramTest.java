package io.keelson.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.RefusedException;
import io.keelson.proto.v1.Verifier;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ScramTest {
    // The exchange of RFC 7677, section 3.
    private static final String GREETING = "n,,n=user,r=rOprNGfwEbeRWgbNEkqO";
    private static final String NONCE = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    private static final String CHALLENGE = "r=" + NONCE + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096";
    private static final String RESPONSE = "c=biws,r=" + NONCE + ",p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=";
    private static final String SIGNATURE = "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=";

    private static final byte[] SALT = Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ==");
    private static final Verifier PENCIL =
            Scram.SHA_256.verifier(Scram.SHA_256.salted("pencil", SALT, 4096), SALT, 4096);

    private final ScramProof client = proofOf(Scram.SHA_256, "user", "pencil");
    private final ScramExamination node = new ScramExamination(Scram.SHA_256, name -> PENCIL, NONCE.substring(20));

    @Test
    void theClientSaysWhatTheRfcDoes() {
        assertThat(say(client, "")).isEqualTo(GREETING);
        assertThat(say(client, CHALLENGE)).isEqualTo(RESPONSE);
        assertThat(client.isComplete()).isFalse();
        say(client, SIGNATURE);
        assertThat(client.isComplete()).isTrue();
    }

    @Test
    void theNodeSaysWhatTheRfcDoes() {
        assertThat(say(node, GREETING)).isEqualTo(CHALLENGE);
        assertThat(node.isComplete()).isFalse();
        assertThat(say(node, RESPONSE)).isEqualTo(SIGNATURE);
        assertThat(node.isComplete()).isTrue();
        assertThat(node.name()).isEqualTo("user");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"p=dHzb|p=eHzb", "c=biws|c=eSws", "$k0|$k1", "ndVQ=|", ",p=|,q="})
    void aResponseThatDiffersAnywhereIsRefused(String part, String other) {
        say(node, GREETING);

        assertThatThrownBy(() -> say(node, RESPONSE.replace(part, other == null ? "" : other)))
                .isInstanceOf(RefusedException.class);
        assertThat(node.isComplete()).isFalse();
    }

    @Test
    void theClientTrustsNoNodeThatLacksTheVerifierOrAsksForWeakWork() {
        say(client, "");
        assertThatThrownBy(() -> say(client, CHALLENGE.replace("4096", "1"))).isInstanceOf(RefusedException.class);
        say(client, CHALLENGE);
        assertThatThrownBy(() -> say(client, SIGNATURE.replace("6r", "7r"))).hasMessageContaining("impostor");
    }

    @ParameterizedTest
    @EnumSource
    void anyNameAndPasswordSurviveEveryMechanism(Scram scram) {
        String user = "a,b=2C \u00e9";
        String password = "p\u00e4ss \ud83d\udd11";
        Verifier verifier = Scram.passwordOf(user, password, new Random(1)).getSet(scram.ordinal());
        ScramProof proof = proofOf(scram, user, password);
        ScramExamination examination = new ScramExamination(scram, name -> verifier, "x");
        PlainExamination plain = new PlainExamination(name -> verifier);

        say(proof, say(examination, say(proof, say(examination, say(proof, "")))));
        plain.answer(PlainExamination.tokenOf(user, password));

        assertThat(List.of(proof, examination, plain)).allMatch(Conversation::isComplete);
        assertThat(List.of(examination.name(), plain.name())).containsOnly(user);
        assertThatThrownBy(() -> new PlainExamination(name -> verifier).answer(PlainExamination.tokenOf(user, "other")))
                .hasMessageContaining("is wrong");
    }

    private static ScramProof proofOf(Scram scram, String user, String password) {
        return new ScramProof(
                scram,
                user,
                (salt, iterations) -> scram.salted(password, salt.toByteArray(), iterations),
                NONCE.substring(0, 20));
    }

    private static String say(Conversation end, String token) {
        return new String(end.answer(token.getBytes(UTF_8)), UTF_8);
    }
}
