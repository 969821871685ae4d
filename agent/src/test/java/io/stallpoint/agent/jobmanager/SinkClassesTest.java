package io.stallpoint.agent.jobmanager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.SinkFunction;
import org.junit.jupiter.api.Test;

class SinkClassesTest {
  private static final class LedgerSink implements SinkFunction<Long> {
    private static final long serialVersionUID = 1;
    final String table = "orders.sink.secret";
  }

  @Test
  void findsASinkAtTheHeadOfAChainOrWithinIt() {
    for (boolean chained : new boolean[] {true, false}) {
      StreamExecutionEnvironment env = new StreamExecutionEnvironment();
      env.setParallelism(1).getConfig().disableClosureCleaner();
      if (!chained) {
        env.disableOperatorChaining();
      }
      LedgerSink sink = new LedgerSink();
      env.fromSequence(0, 1).map(number -> number).addSink(sink);
      Set<String> classes = new HashSet<>();
      for (JobVertex vertex : env.getStreamGraph().getJobGraph().getVertices()) {
        classes.addAll(SinkClasses.of(vertex.getConfiguration()));
      }
      assertThat(classes).contains(LedgerSink.class.getName()).doesNotContain(sink.table);
    }
  }

  @Test
  void findsNothingInOtherBytes() {
    Random random = new Random(7);
    for (int round = 0; round < 200; round++) {
      byte[] bytes = new byte[random.nextInt(600)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (random.nextBoolean() ? random.nextInt() : "r\0".charAt(i % 2));
      }
      Configuration vertex = new Configuration();
      vertex.setBytes("serializedUDF", bytes);
      assertThat(SinkClasses.of(vertex)).isEmpty();
    }
  }
}
