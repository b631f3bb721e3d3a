/** The controller's rules, which turn a committed image and what nodes say into records. */
@NullMarked
package io.keelson.quorum.controller;

import org.jspecify.annotations.NullMarked;
