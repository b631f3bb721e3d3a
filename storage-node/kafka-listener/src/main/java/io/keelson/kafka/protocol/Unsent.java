package io.keelson.kafka.protocol;

/** Marks a reply that ends its request's turn and is not sent, since the client expects none. */
public interface Unsent {}
