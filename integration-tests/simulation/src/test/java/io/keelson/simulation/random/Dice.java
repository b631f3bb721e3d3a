package io.keelson.simulation.random;

import java.util.List;
import java.util.SplittableRandom;

/** A seed's choices. */
final class Dice {
    private final SplittableRandom random;

    Dice(SplittableRandom random) {
        this.random = random;
    }

    Dice split() {
        return new Dice(random.split());
    }

    boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    /** As likely to be in the tens as in the thousands, since races live at every scale. */
    long anyScale(long low, long high) {
        return Math.round(Math.exp(random.nextDouble(Math.log(low), Math.log(high))));
    }

    long below(long bound) {
        return random.nextLong(bound);
    }

    <T> T of(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    final <T> T of(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
