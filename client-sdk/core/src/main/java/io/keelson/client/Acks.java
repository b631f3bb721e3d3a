package io.keelson.client;

/** What a send waits for, and so what its {@link Receipt} proves. */
public enum Acks {
    /** The record is committed: it is on the disk of every in-sync replica. */
    ALL,
    /** The record is on the leader's disk, and is lost if another replica takes over before it has a copy. */
    LEADER,
    /** The record was handed to a connection. Nothing says that it arrived, or was accepted. */
    NONE
}
