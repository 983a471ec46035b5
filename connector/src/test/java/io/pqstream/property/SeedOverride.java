package io.pqstream.property;

import java.util.Optional;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Takes a longer or different search from {@code -Dpqstream.seed} and {@code -Dpqstream.tries}. */
final class SeedOverride implements AroundPropertyHook {
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    Optional.ofNullable(System.getProperty("pqstream.seed"))
        .ifPresent(context.attributes()::setSeed);
    Optional.ofNullable(Integer.getInteger("pqstream.tries"))
        .ifPresent(context.attributes()::setTries);
    return property.execute();
  }
}
