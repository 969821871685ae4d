package com.acme;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Hashes numbers as fast as it can. Each TaskManager prints "hashed", the time and its total. */
public final class HashJob {
  private static final int COUNT_EVERY = 1024;
  private static final long PRINT_EVERY = 64 * COUNT_EVERY;
  private static final AtomicLong hashed = new AtomicLong();

  private HashJob() {}

  public static void main(String[] arguments) throws Exception {
    StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
    // So that the source waits for the hashing, which the agent then samples.
    flink.disableOperatorChaining();
    flink.fromSequence(0, Long.MAX_VALUE - 1).map(new Hash()).name("hash");
    flink.execute(new Options(arguments).text("name"));
  }

  private static final class Hash implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1;

    private final byte[] block = new byte[4096];
    private transient @Nullable MessageDigest digest;

    @Override
    public Long map(Long number) throws NoSuchAlgorithmException {
      if (digest == null) {
        digest = MessageDigest.getInstance("SHA-256");
      }
      block[0] = digest.digest(block)[0];
      if (number % COUNT_EVERY == 0) {
        long total = hashed.addAndGet(COUNT_EVERY);
        if (total % PRINT_EVERY == 0) {
          System.out.println("hashed " + System.currentTimeMillis() + " " + total);
        }
      }
      return number + block[0];
    }
  }
}
