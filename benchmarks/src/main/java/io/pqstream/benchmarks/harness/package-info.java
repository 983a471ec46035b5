/** What every suite shares: settings, timing, JVMs, tables and charts. */
@NullMarked
package io.pqstream.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
