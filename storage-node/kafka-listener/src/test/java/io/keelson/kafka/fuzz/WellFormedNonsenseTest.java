package io.keelson.kafka.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Directory;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WellFormedNonsenseTest {
    private static final int REQUESTS_PER_API = 25;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void noWellFormedRequestHarmsTheNode(int seed) {
        Random random = new Random(seed);
        Subject subject = new Subject();
        Nonsense nonsense = new Nonsense(random, Directory.uuidOf(subject.topic));
        Set<String> unanswered = Subject.APIS.stream().map(Api::name).collect(Collectors.toSet());
        for (int round = 0; round < REQUESTS_PER_API; round++) {
            for (Api<?, ?> api : Subject.APIS) {
                int version = random.nextInt(api.minVersion(), api.maxVersion() + 1);
                if (subject.take(Subject.frameOf(api, version, nonsense.bodyOf(api.key(), version)))) {
                    unanswered.remove(api.name());
                }
            }
        }
        assertThat(unanswered).isEmpty();
        subject.requireHealthy();
    }
}
