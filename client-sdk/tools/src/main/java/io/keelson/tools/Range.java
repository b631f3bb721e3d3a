package io.keelson.tools;

import io.keelson.client.ConsumerRecord;

/** Which of a consumer's records are wanted. */
public interface Range {
    /** Is told of each record that is read, in order. */
    boolean admit(ConsumerRecord<?, ?> record);

    /** Follows the records of each poll. The flag says that it waited a while and found no record. */
    void afterPoll(boolean isIdle);

    boolean isExhausted();
}
