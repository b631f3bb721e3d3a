package io.keelson.client;

/**
 * Why a client is not making progress. It is still trying.
 *
 * @param message the cause and the remedy, for a person to read
 */
public record Trouble(Reason reason, String message) {}
