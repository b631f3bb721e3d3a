/** A run's verdict as one page of HTML that needs no other file. */
@NullMarked
package io.keelson.chaos.report;

import org.jspecify.annotations.NullMarked;
