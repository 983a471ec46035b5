package io.pqstream.it;

import org.junit.jupiter.api.Tag;

/** The short suite with executors in JVMs of their own, which share no static with the driver. */
@Tag("ci")
class ClusterIT extends ShortSuite {
  @Override
  String master() {
    return "local-cluster[2,1,512]";
  }
}
