package io.keelson.chaos.bank;

import io.keelson.chaos.workload.ClientContext;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps every desk staffed, and now and then kills a teller, freezes one or lets one go. Call it on its loop. */
final class Staff {
    private static final Logger LOG = LoggerFactory.getLogger(Staff.class);

    private static final int DESKS = 3;
    private static final long HIRING_MILLIS = 200;
    private static final long MAX_FREEZE_MILLIS = 4000;

    private final Loop loop;
    private final RandomGenerator random;
    private final List<Desk> desks = new ArrayList<>();
    private final Alarm hiring;
    private Alarm mishaps = Alarm.NONE;
    private boolean isCalm;

    Staff(ClientContext office, Premises premises, Books books) {
        this.loop = office.loop();
        this.random = office.random();
        for (int i = 1; i <= DESKS; i++) {
            desks.add(new Desk("desk" + i, i == 1, premises, books, random));
        }
        desks.forEach(Desk::hire);
        this.hiring = loop.repeat(HIRING_MILLIS, this::fillVacancies);
    }

    void startMishaps(long meanMillis) {
        mishaps = loop.schedule(random.nextLong(2 * meanMillis), () -> {
            strike();
            startMishaps(meanMillis);
        });
    }

    /** Ends the mishaps, and thaws the frozen. */
    void calm() {
        isCalm = true;
        mishaps.cancel();
        tellers().forEach(teller -> teller.life().thaw());
    }

    /** Returns how many there were. */
    int killAll() {
        List<Teller> all = tellers();
        all.forEach(teller -> teller.life().end());
        return all.size();
    }

    void retire() {
        hiring.cancel();
        tellers().forEach(Teller::retire);
    }

    List<Teller> tellers() {
        return desks.stream().flatMap(desk -> desk.tellers().stream()).toList();
    }

    private void fillVacancies() {
        for (Desk desk : desks) {
            if (desk.tellers().isEmpty() && (isCalm || random.nextBoolean())) {
                desk.hire();
            }
        }
    }

    /** It favours those that are in the middle of a transaction. */
    private void strike() {
        List<Teller> running =
                tellers().stream().filter(teller -> teller.life().isRunning()).toList();
        List<Teller> working = running.stream().filter(Teller::isWorking).toList();
        List<Teller> choices = working.isEmpty() ? running : working;
        if (choices.isEmpty()) {
            return;
        }
        Teller teller = choices.get(random.nextInt(choices.size()));
        switch (random.nextInt(6)) {
            case 0 -> {
                LOG.debug("=== {} leaves", teller);
                teller.retire();
            }
            case 1, 2 -> {
                LOG.debug("=== killing {}", teller);
                teller.life().end();
            }
            default -> freeze(teller);
        }
    }

    private void freeze(Teller teller) {
        long millis = random.nextLong(MAX_FREEZE_MILLIS);
        LOG.debug("=== freezing {} for {} ms", teller, millis);
        teller.life().freeze();
        loop.schedule(millis, teller.life()::thaw);
        if (random.nextBoolean()) {
            // It is taken for dead, and wakes to find another in its place.
            desks.stream()
                    .filter(desk -> desk.tellers().equals(List.of(teller)))
                    .forEach(Desk::hire);
        }
    }
}
