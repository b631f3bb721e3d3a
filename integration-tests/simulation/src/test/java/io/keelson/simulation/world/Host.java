package io.keelson.simulation.world;

/** A machine on the simulated network, a node's or a client's. It outlives its processes. */
public final class Host {

    private final String name;
    private long clockErrorMillis;
    private boolean powered = true;

    public Host(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    public void stepWallClock(long millis) {
        clockErrorMillis += millis;
    }

    long wallClockMillis(Timeline timeline) {
        return timeline.wallClockMillis() + clockErrorMillis;
    }

    /** A machine without power neither refuses connections nor resets them. */
    boolean isPowered() {
        return powered;
    }

    void setPowered(boolean isPowered) {
        powered = isPowered;
    }

    @Override
    public String toString() {
        return name;
    }
}
