package io.keelson.compatibility.differential;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test that takes a {@link Side}, and runs twice at once: against Kafka and against Keelson. So it keeps no state in
 * fields. It passes if the replies that it compares are equal, apart from the differences that it declares.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Test
@Tag("long")
@ExtendWith(BothSides.class)
@interface Scenario {}
