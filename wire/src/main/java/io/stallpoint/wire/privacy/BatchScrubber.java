package io.stallpoint.wire.privacy;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Disk;
import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Job;
import io.stallpoint.wire.KeyPrefix;
import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.OperatorTime;
import io.stallpoint.wire.Reading;
import io.stallpoint.wire.Requests;
import io.stallpoint.wire.Span;
import io.stallpoint.wire.Stack;
import io.stallpoint.wire.StackSamples;
import io.stallpoint.wire.StorageUse;
import io.stallpoint.wire.Thrown;
import io.stallpoint.wire.Vertex;
import io.stallpoint.wire.Vitals;
import io.stallpoint.wire.messages.Messages;

/** Passes every text in a batch that users or servers wrote through {@link Secrets}. */
public final class BatchScrubber {
  private BatchScrubber() {}

  public static void scrub(Batch.Builder batch, Secrets secrets) {
    for (int i = 0; i < batch.getJobsCount(); i++) {
      batch.setJobs(i, scrub(batch.getJobs(i), secrets));
    }
    for (int i = 0; i < batch.getSpansCount(); i++) {
      batch.setSpans(i, scrub(batch.getSpans(i), secrets));
    }
    for (int i = 0; i < batch.getStacksCount(); i++) {
      batch.setStacks(i, scrub(batch.getStacks(i), secrets));
    }
    for (int i = 0; i < batch.getRequestsCount(); i++) {
      batch.setRequests(i, scrub(batch.getRequests(i), secrets));
    }
    if (batch.hasVitals()) {
      batch.setVitals(scrub(batch.getVitals(), secrets));
    }
    if (batch.hasReading()) {
      batch.setReading(scrub(batch.getReading(), secrets));
    }
  }

  /** Cuts exceptions' messages down to their known wording. */
  public static void withholdMessages(Batch.Builder batch) {
    for (int i = 0; i < batch.getSpansCount(); i++) {
      Span span = batch.getSpans(i);
      if (span.hasFailure()) {
        batch.setSpans(i, span.toBuilder().setFailure(Messages.withhold(span.getFailure())));
      }
    }
  }

  private static Requests.Builder scrub(Requests requests, Secrets secrets) {
    Requests.Builder clean = requests.toBuilder();
    for (int i = 0; i < requests.getPrefixesCount(); i++) {
      KeyPrefix prefix = requests.getPrefixes(i);
      clean.setPrefixes(
          i, prefix.toBuilder().setPrefix(secrets.removeFromName(prefix.getPrefix())));
    }
    return clean;
  }

  private static Vitals.Builder scrub(Vitals vitals, Secrets secrets) {
    Vitals.Builder clean = vitals.toBuilder();
    for (int i = 0; i < vitals.getDisksCount(); i++) {
      Disk disk = vitals.getDisks(i);
      clean.setDisks(i, disk.toBuilder().setMount(secrets.removeFromName(disk.getMount())));
    }
    return clean;
  }

  private static Reading.Builder scrub(Reading reading, Secrets secrets) {
    Reading.Builder clean = reading.toBuilder();
    for (int i = 0; i < reading.getOperatorsCount(); i++) {
      OperatorReading operator = reading.getOperators(i);
      clean.setOperators(
          i, operator.toBuilder().setName(secrets.removeFromName(operator.getName())));
    }
    return clean;
  }

  private static Job.Builder scrub(Job job, Secrets secrets) {
    Job.Builder clean = job.toBuilder().setName(secrets.removeFromName(job.getName()));
    for (int i = 0; i < job.getVerticesCount(); i++) {
      Vertex vertex = job.getVertices(i);
      Vertex.Builder named = vertex.toBuilder().setName(secrets.removeFromName(vertex.getName()));
      vertex
          .getLookupTablesMap()
          .forEach((join, table) -> named.putLookupTables(join, secrets.removeFromName(table)));
      clean.setVertices(i, named);
    }
    if (job.hasTraits()) {
      String directory = secrets.removeFrom(job.getTraits().getCheckpointDirectory());
      clean.setTraits(job.getTraits().toBuilder().setCheckpointDirectory(directory));
    }
    return clean;
  }

  // Spans and stacks are many, and nearly all are clean. So they are copied only to change them.

  private static Span scrub(Span span, Secrets secrets) {
    Span clean = span;
    for (int i = 0; i < span.getOperatorsCount(); i++) {
      OperatorTime time = span.getOperators(i);
      String name = secrets.removeFromName(time.getName());
      if (!name.equals(time.getName())) {
        clean = clean.toBuilder().setOperators(i, time.toBuilder().setName(name)).build();
      }
    }
    if (!span.getExternalPath().isEmpty()) {
      clean = clean.toBuilder().setExternalPath(secrets.removeFrom(span.getExternalPath())).build();
    }
    String lastError = span.getStorage().getLastError();
    if (!lastError.isEmpty()) {
      StorageUse.Builder storage =
          span.getStorage().toBuilder().setLastError(secrets.removeFromName(lastError));
      clean = clean.toBuilder().setStorage(storage).build();
    }
    return span.hasFailure()
        ? clean.toBuilder().setFailure(scrub(span.getFailure(), secrets)).build()
        : clean;
  }

  private static Failure.Builder scrub(Failure failure, Secrets secrets) {
    Failure.Builder clean = failure.toBuilder();
    for (int i = 0; i < failure.getCausesCount(); i++) {
      Thrown cause = failure.getCauses(i);
      clean.setCauses(i, cause.toBuilder().setMessage(secrets.removeFrom(cause.getMessage())));
    }
    return clean.setOperator(secrets.removeFromName(failure.getOperator()));
  }

  private static StackSamples scrub(StackSamples samples, Secrets secrets) {
    StackSamples clean = samples;
    Stack stack = scrub(samples.getStack(), secrets);
    if (!stack.equals(samples.getStack())) {
      clean = clean.toBuilder().setStack(stack).build();
    }
    if (samples.hasLockOwner()) {
      clean = clean.toBuilder().setLockOwner(scrub(samples.getLockOwner(), secrets)).build();
    }
    for (int i = 0; i < samples.getHelpersCount(); i++) {
      clean = clean.toBuilder().setHelpers(i, scrub(samples.getHelpers(i), secrets)).build();
    }
    for (int i = 0; i < samples.getAwaitedCount(); i++) {
      clean = clean.toBuilder().setAwaited(i, scrub(samples.getAwaited(i), secrets)).build();
    }
    return clean;
  }

  private static Stack scrub(Stack stack, Secrets secrets) {
    String thread = secrets.removeFromThreadName(stack.getThread());
    return thread.equals(stack.getThread()) ? stack : stack.toBuilder().setThread(thread).build();
  }
}
