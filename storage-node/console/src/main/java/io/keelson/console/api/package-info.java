/** The console's routes, each a translation onto the SDK. */
@NullMarked
package io.keelson.console.api;

import org.jspecify.annotations.NullMarked;
