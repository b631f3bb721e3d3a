package io.keelson.cli;

import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;

/** Shows what a command's client has to say while it runs, and remembers whether records were lost. Thread-safe. */
final class Troubles implements TroubleListener {
    private final Terminal terminal;
    private volatile boolean hasHeardOfLoss;

    Troubles(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void onTrouble(Trouble trouble) {
        terminal.say("Still trying: " + trouble.message());
    }

    @Override
    public void onLoss(Trouble loss) {
        hasHeardOfLoss = true;
        terminal.say("Warning: " + loss.message());
    }

    boolean hasHeardOfLoss() {
        return hasHeardOfLoss;
    }
}
