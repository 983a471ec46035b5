package io.pqstream.spark.task;

import io.pqstream.memory.MemoryGrant;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;

/**
 * Execution memory that is reserved from a task's memory manager.
 *
 * <p>Spark's own reader reserves nothing, so a reservation must never be the reason that a query
 * fails. Operators that can make room by spilling are left to do so. One that holds too little to
 * help itself gets what it asks from this reservation, and the holder goes on unreserved.
 *
 * <p>Spark does not ask again once an operator has spilled, and grants it nothing if the task is
 * still above its share. So all the reservations of a task leave a quarter of that share.
 */
final class TaskReservation extends MemoryConsumer implements MemoryGrant {
  private static final Map<TaskMemoryManager, AtomicLong> TOTALS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final BooleanSupplier holderIsIdle;
  private final AtomicLong totalOfTask;

  private TaskReservation(TaskMemoryManager manager, BooleanSupplier holderIsIdle) {
    super(manager, MemoryMode.ON_HEAP);
    this.holderIsIdle = holderIsIdle;
    this.totalOfTask = TOTALS.computeIfAbsent(manager, task -> new AtomicLong());
  }

  static MemoryGrant of(TaskContext task, BooleanSupplier holderIsIdle) {
    return new TaskReservation(task.taskMemoryManager(), holderIsIdle);
  }

  // Another thread of the task may call spill, which it does under the manager's lock.

  @Override
  public long acquire(long bytes) {
    synchronized (taskMemoryManager) {
      long allowed = Math.min(bytes, room());
      long granted = allowed > 0 ? acquireMemory(allowed) : 0;
      totalOfTask.addAndGet(granted);
      return granted;
    }
  }

  @Override
  public void release(long bytes) {
    giveBack(bytes);
  }

  @Override
  public long spill(long bytes, MemoryConsumer trigger) {
    if (trigger instanceof TaskReservation) {
      return 0;
    }
    if (holderIsIdle.getAsBoolean()) {
      return giveBack(Long.MAX_VALUE);
    }
    return giveBack(Math.max(trigger.getUsed() < bytes ? bytes : 0, -room()));
  }

  /** Returns what the task may still reserve. It falls below zero when a cache grows. */
  private long room() {
    return RunningTask.shareBesideCache() / 4 * 3 - totalOfTask.get();
  }

  /** Frees as much of {@code bytes} as has not been given up already. */
  private long giveBack(long bytes) {
    synchronized (taskMemoryManager) {
      long freed = Math.min(bytes, getUsed());
      if (freed > 0) {
        freeMemory(freed);
        totalOfTask.addAndGet(-freed);
      }
      return freed;
    }
  }
}
