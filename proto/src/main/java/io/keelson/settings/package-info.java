/** Every setting, declared once with its type, default, range and help. */
@NullMarked
package io.keelson.settings;

import org.jspecify.annotations.NullMarked;
