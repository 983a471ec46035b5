/**
 * The suites that {@code benchmarks/run} starts. Each is a program that takes its cases by name.
 */
@NullMarked
package io.pqstream.benchmarks.suites;

import org.jspecify.annotations.NullMarked;
