package io.stallpoint.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterNameTest {
  @TempDir Path folder;

  /** Rows with one name are the processes of one cluster, as Flink sets each up. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # YARN: the first application master, its successor, a TaskManager, another application
          application_17_0042 | CONTAINER_ID=container_17_0042_01_000001     | jobmanager.rpc.address=ip-1 high-availability.cluster-id=shared
          application_17_0042 | CONTAINER_ID=container_e03_17_0042_02_000001 | jobmanager.rpc.address=ip-2 high-availability.cluster-id=shared
          application_17_0042 | CONTAINER_ID=container_17_0042_01_000007     | jobmanager.rpc.address=ip-1
          application_17_0043 | CONTAINER_ID=container_17_0043_01_000001     | jobmanager.rpc.address=ip-1 high-availability.cluster-id=shared
          # Kubernetes, where high availability puts the pod's address in place of the service's
          prod/orders    | | kubernetes.cluster-id=orders kubernetes.namespace=prod jobmanager.rpc.address=orders.prod
          prod/orders    | | kubernetes.cluster-id=orders kubernetes.namespace=prod jobmanager.rpc.address=10.0.0.7 high-availability.type=kubernetes
          default/orders | | kubernetes.cluster-id=orders
          # Standalone in pods
          shop/flink-jobmanager:6123 | KUBERNETES_SERVICE_HOST=10.0.0.1 | jobmanager.rpc.address=flink-jobmanager
          jm.other:6123              | KUBERNETES_SERVICE_HOST=10.0.0.1 | jobmanager.rpc.address=jm.other
          shop/default@zk:2181       | KUBERNETES_SERVICE_HOST=10.0.0.1 | high-availability=zookeeper high-availability.zookeeper.quorum=zk:2181
          # ZooKeeper
          orders@zk-1:2181        | | high-availability.type=zookeeper high-availability.cluster-id=/orders high-availability.zookeeper.quorum=zk-1:2181,zk-2:2181 jobmanager.rpc.address=a
          orders@zk-1:2181        | | high-availability=ZOOKEEPER high-availability.zookeeper.path.namespace=orders recovery.zookeeper.quorum=zk-2:2181,zk-1:2181 jobmanager.rpc.address=b
          orders@zk-1:2181/team-b | | high-availability.type=zookeeper high-availability.cluster-id=orders high-availability.zookeeper.quorum=zk-1:2181 high-availability.zookeeper.path.root=/team-b
          default@zk-9:2181       | | high-availability.type=zookeeper high-availability.zookeeper.quorum=zk-9:2181
          orders                  | | high-availability.type=com.acme.EtcdFactory high-availability.cluster-id=orders
          # No high availability. A JobManager writes its normalised address back
          master:6123        | CONTAINER_ID=3f2a9c | jobmanager.rpc.address=Master high-availability.type=NONE high-availability.cluster-id=unused
          master:6123        | | jobmanager.rpc.address=master jobmanager.rpc.port=6123
          [2001:db8:0:0:0:0:0:1]:6123 | | jobmanager.rpc.address=2001:DB8:0:0:0:0:0:1
          [2001:db8:0:0:0:0:0:1]:6123 | | jobmanager.rpc.address=[2001:db8::1]
          box:6123           | | jobmanager.rpc.address=localhost
          box:6124           | | jobmanager.rpc.address=127.0.0.1 jobmanager.rpc.port=6124
          box:6125           | | jobmanager.rpc.address=::1 jobmanager.rpc.port=6125
          # A MiniCluster
          box/4711 | | jobmanager.rpc.address=localhost jobmanager.rpc.port=0
          box/4711 | | parallelism.default=1
          """)
  void isWhatTheProcessesFindEachOtherBy(String name, String environment, String configuration)
      throws IOException {
    Path resolver =
        Files.writeString(
            folder.resolve("resolv.conf"),
            "nameserver 10.0.0.10\nsearch shop.svc.cluster.local svc.cluster.local\n");
    ClusterName names = new ClusterName(pairs(environment), resolver, "box", 4711);
    assertThat(names.of(pairs(configuration))).isEqualTo(name);
  }

  @Test
  void longNamesAreCutAndStillDiffer() {
    ClusterName names = new ClusterName(Map.of(), folder.resolve("none"), "box", 1);
    String start = "kubernetes.cluster-id=" + "x".repeat(2000);
    assertThat(names.of(pairs(start + "a")))
        .hasSizeLessThan(200)
        .isNotEqualTo(names.of(pairs(start + "b")));
  }

  private static Map<String, String> pairs(String text) {
    return text == null
        ? Map.of()
        : Arrays.stream(text.split(" +"))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }
}
