package io.pqstream.spark.extension;

import io.pqstream.spark.shim.ByName;
import io.pqstream.spark.shim.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.collection.Seq;

/** The optimizer rules that a running session takes. They run after all of Spark's own. */
final class SessionRules {
  private SessionRules() {}

  /** Adds a rule, unless the session has one of its class. */
  static void addOnce(SparkSession spark, Rule<LogicalPlan> rule) {
    synchronized (spark.experimental()) {
      Seq<Object> present = ByName.call(spark.experimental(), "extraOptimizations");
      List<Object> rules = ScalaCollections.toJava(present);
      if (rules.stream().noneMatch(rule.getClass()::isInstance)) {
        rules.add(rule);
        ByName.run(spark.experimental(), "extraOptimizations_$eq", ScalaCollections.toScala(rules));
      }
    }
  }
}
