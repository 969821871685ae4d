package io.stallpoint.lab.agent;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** A job that uses its own, older copies of the agent's libraries, and fails if it gets others. */
public final class BundlingJob implements SourceFunction<Long> {
  private static final long serialVersionUID = 1;

  private volatile boolean cancelled;

  public static void main(String[] ignored) throws Exception {
    useLibraries();
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.addSource(new BundlingJob()).rebalance().filter(tick -> false).print();
    flink.execute("bundling");
  }

  @Override
  public void run(SourceContext<Long> out) throws Exception {
    useLibraries();
    for (long tick = 0; !cancelled; tick++) {
      synchronized (out.getCheckpointLock()) {
        out.collect(tick);
      }
      Thread.sleep(50);
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  private static void useLibraries() throws ReflectiveOperationException {
    own("org.HdrHistogram.Histogram").getConstructor(int.class).newInstance(3);
    own("com.google.protobuf.ByteString").getMethod("copyFromUtf8", String.class).invoke(null, "a");
    own("net.bytebuddy.ByteBuddy").getConstructor().newInstance();
  }

  private static Class<?> own(String name) throws ClassNotFoundException {
    Class<?> type = Class.forName(name);
    if (!BundlingJob.class.getClassLoader().equals(type.getClassLoader())) {
      throw new IllegalStateException(name + " came from " + type.getClassLoader());
    }
    return type;
  }
}
