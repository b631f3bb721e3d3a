package io.keelson.broker.access;

/** Takes the lines of the audit log, from any thread, and never makes one wait. */
public interface AuditLog {
    /** A line that is not vital is one that any stranger can cause, and is dropped first if the disk falls behind. */
    void append(String line, boolean isVital);
}
