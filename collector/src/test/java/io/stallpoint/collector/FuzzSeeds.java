package io.stallpoint.collector;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Role;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.spool.SpoolReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;

/** Writes the inputs that the {@link Fuzzer} starts from into a folder. */
public final class FuzzSeeds {
  private static final int LATEST_SPANS = 120;
  private static final int SPOOL_BYTES = 4096;

  private static final String CONFIGURATION =
      """
      # Flat and nested
      execution.checkpointing.interval: 70 s
      state.checkpoints.dir: "s3://bucket/checkpoints"
      s3.connection.maximum: 96
      state:
        backend: {type: rocksdb, incremental: true}
        storage.fs.memory-threshold: &size 20kb
      pipeline.jars: [a.jar, *size]
      """;

  private FuzzSeeds() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    for (String name : Recordings.names()) {
      Files.write(folder.resolve(name), asOneBatch(Recordings.batches(name)).toByteArray());
    }
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve("gzip")))) {
      Recordings.batches("healthy").get(0).writeTo(out);
    }
    try (FileSystem zip = Recordings.open("healthy")) {
      byte[] spool = Files.readAllBytes(SpoolReader.files(zip.getPath("/")).get(0));
      Files.write(folder.resolve("spool"), Arrays.copyOf(spool, SPOOL_BYTES));
    }
    // Their lengths decide which of the two formats they are read as.
    Files.writeString(folder.resolve("config"), CONFIGURATION);
    Files.writeString(folder.resolve("config-too"), CONFIGURATION + "\n");
  }

  /**
   * The end of a recording, as if the JobManager had seen it all, so that rules have work to do.
   */
  private static Batch asOneBatch(List<Batch> batches) {
    Batch.Builder all = Batch.newBuilder().setSequence(1);
    Map<List<Long>, Span> spans = new LinkedHashMap<>();
    for (Batch batch : batches) {
      all.setSealedAtUs(Math.max(all.getSealedAtUs(), batch.getSealedAtUs()));
      batch
          .getSpansList()
          .forEach(span -> spans.put(List.of(batch.getIncarnation(), span.getId()), span));
      if (batch.getContext().getRole() == Role.JOBMANAGER) {
        all.setContext(batch.getContext());
      }
      if (batch.getJobsCount() > 0) {
        all.clearJobs().addAllJobs(batch.getJobsList());
      }
      if (batch.getAcksCount() > 0) {
        all.clearAcks().addAllAcks(batch.getAcksList());
      }
      if (batch.getRequestsCount() > 0) {
        all.clearRequests().addAllRequests(batch.getRequestsList());
      }
      if (batch.getLoadsCount() > 0) {
        all.clearLoads().addAllLoads(batch.getLoadsList());
      }
      if (batch.hasReading()) {
        all.setReading(batch.getReading()).setVitals(batch.getVitals());
      }
    }
    spans.values().stream()
        .sorted(Comparator.comparingLong(Span::getStartUs))
        .skip(Math.max(0, spans.size() - LATEST_SPANS))
        .forEach(all::addSpans);
    return all.build();
  }
}
