package io.keelson.tools;

/** Where a tool tells its user what it has done, and what to beware of. */
public interface Notices {
    void say(String message);
}
