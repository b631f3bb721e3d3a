package io.keelson.chaos.bank;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A place for a teller, on a machine of its own. Its tellers are static members or not, and all have one transactional
 * id or each its own.
 */
final class Desk {
    private static final Logger LOG = LoggerFactory.getLogger(Desk.class);

    private final String name;
    private final Premises premises;
    private final Books books;
    private final RandomGenerator random;
    private final boolean isStatic;
    private final List<Teller> tellers = new ArrayList<>();
    private final Map<String, Integer> holdersOfId = new HashMap<>();
    private String transactionalId;
    private int hires;

    Desk(String name, boolean isStatic, Premises premises, Books books, RandomGenerator random) {
        this.name = name;
        this.premises = premises;
        this.books = books;
        this.random = random;
        this.isStatic = isStatic;
        this.transactionalId = name;
    }

    /** Those that have not ended. There are several when one was replaced while it was only frozen. */
    List<Teller> tellers() {
        tellers.removeIf(teller -> teller.life().isOver());
        return tellers;
    }

    /** Starts a teller, which has the transactional id of the last unless that one has ended. */
    void hire() {
        hires++;
        if (tellers().isEmpty() && random.nextBoolean()) {
            transactionalId = name + "-" + hires;
        }
        String id = transactionalId;
        holdersOfId.merge(id, 1, Integer::sum);
        Teller teller = new Teller(
                "teller %s of %s".formatted(hires, name),
                premises.machines().apply(name),
                premises.settings(drawSettings()),
                books,
                () -> holdersOfId.getOrDefault(id, 0) > 1);
        LOG.debug("=== starting {} as {}", teller, id);
        tellers.add(teller);
    }

    /** Either of the session and the transaction may time out first. */
    private Map<String, String> drawSettings() {
        Map<String, String> given = new TreeMap<>(Map.of(
                "group.id",
                Bank.GROUP,
                "enable.auto.commit",
                "false",
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "session.timeout.ms",
                anyOf("1000", "1500"),
                "max.poll.interval.ms",
                anyOf("1500", "10000"),
                "max.poll.records",
                anyOf("5", "50", "500"),
                "transactional.id",
                transactionalId,
                "transaction.timeout.ms",
                anyOf("800", "1500", "3000"),
                "max.block.ms",
                anyOf("700", "60000")));
        given.put("linger.ms", anyOf("0", "5", "50"));
        given.put("request.timeout.ms", anyOf("1000", "30000"));
        if (isStatic) {
            given.put("group.instance.id", name);
        }
        return given;
    }

    private String anyOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
