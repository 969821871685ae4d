package io.stallpoint.collector.flink.profile;

import io.stallpoint.wire.Job;
import io.stallpoint.wire.Vertex;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a job's sinks allow, told from the classes in its operators. */
public final class Sinks {
  private static final Pattern COMMITS =
      Pattern.compile("(?i)(?<!Offset)commit|transaction|exactlyonce");
  private static final Pattern COMMITTER = Pattern.compile("Commit(ter)?Operator|Committer$");
  private static final Pattern WRITER = Pattern.compile("Write(r)?Operator");

  /** What runs any sink, and what only has such a word in its name. */
  private static final Pattern FLINKS_OWN =
      Pattern.compile(
          "^org\\.apache\\.flink\\.(api|runtime|table|streaming\\.(runtime|api))\\.(?!.*TwoPhaseCommitSinkFunction)|OffsetCommit");

  static final String COMMITTER_ELSEWHERE =
      "Unsafe: a sink of this job sends what it wrote to a committer in another task. A barrier could overtake that, and the output would be committed late or not at all.";

  private final Job job;

  public Sinks(Job job) {
    this.job = job;
  }

  /** An agent has looked into the job itself, as only a recent one on its JobManager does. */
  public boolean areDescribed() {
    return !job.getTraits().getRetention().isEmpty();
  }

  /** False unless they are described, or if some sink may commit without its names saying so. */
  public boolean areKnown() {
    return areDescribed() && job.getVerticesList().stream().noneMatch(Sinks::hasOtherSink);
  }

  /** Why unaligned checkpoints are refused or unsafe, if they are. */
  public Optional<String> againstUnaligned() {
    return knownToBeAgainstUnaligned()
        .or(
            () ->
                Optional.of(COMMITTER_ELSEWHERE)
                    .filter(
                        why ->
                            job.getVerticesList().stream().anyMatch(Sinks::commitsAfterShuffle)));
  }

  private Optional<String> knownToBeAgainstUnaligned() {
    return inUse().flatMap(profile -> profile.againstUnaligned().stream()).findFirst();
  }

  /** For a job that takes unaligned checkpoints all the same. */
  public Optional<String> unsafelyUnaligned() {
    return knownToBeAgainstUnaligned()
        .filter(why -> job.getUnaligned())
        .map(why -> "Turn this job's unaligned checkpoints off. " + why);
  }

  /** Why no more checkpoints may run at once, if none may. */
  public Optional<String> againstConcurrency() {
    return inUse()
        .flatMap(
            profile ->
                job.getVerticesList().stream()
                    .flatMap(vertex -> vertex.getSinkClassesList().stream())
                    .filter(profile::owns)
                    .map(profile::againstConcurrency))
        .flatMap(Optional::stream)
        .findFirst()
        .or(this::unknownCommitter);
  }

  /** For a job that takes no checkpoints, if a sink needs them. */
  public Optional<String> neverPublishing() {
    return inUse()
        .filter(profile -> job.getIntervalMs() == 0 && profile.publishesAtCheckpoints())
        .findFirst()
        .map(
            profile ->
                "The job takes no periodic checkpoints, and %s publishes only when one completes. Unless the input ends, what it writes stays unfinished and hidden from readers. Set execution.checkpointing.interval."
                    .formatted(profile.title));
  }

  private Optional<String> unknownCommitter() {
    return job.getVerticesList().stream()
        .filter(Sinks::commitsOtherwise)
        .findFirst()
        .map(
            vertex ->
                "'%s' commits with each checkpoint, and how many open commits it can hold is not known."
                    .formatted(vertex.getName()));
  }

  /** A file sink's pending files do not expire by themselves. */
  public boolean mayHoldTransactions() {
    return !areKnown()
        || inUse().anyMatch(Profiles.KAFKA::equals)
        || job.getVerticesList().stream().anyMatch(Sinks::commitsOtherwise);
  }

  public static boolean isWriter(String operator) {
    return isTableWriter(operator)
        || operator.startsWith("Sink: ")
        || operator.endsWith(": Writer");
  }

  /** Of a connector that names its operators itself. */
  static boolean isTableWriter(String operator) {
    return Profiles.ALL.stream().anyMatch(profile -> profile.namesItsWriter(operator));
  }

  /** Whether the vertex has a file sink, and no other that this class knows. */
  public static boolean writesOnlyFiles(Vertex vertex) {
    return Profiles.ALL.stream()
        .filter(profile -> profile.hasSinkIn(vertex))
        .toList()
        .equals(List.of(Profiles.FILES));
  }

  private Stream<Profile> inUse() {
    return Profiles.ALL.stream()
        .filter(profile -> job.getVerticesList().stream().anyMatch(profile::hasSinkIn));
  }

  private static boolean commitsAfterShuffle(Vertex vertex) {
    return has(vertex, COMMITTER)
        && !has(vertex, WRITER)
        && vertex.getInputsList().stream().anyMatch(input -> !input.getPointwise());
  }

  /** It commits, and not only for a KafkaSink or a FileSink. */
  private static boolean commitsOtherwise(Vertex vertex) {
    return has(vertex, COMMITS)
        && (hasOtherSink(vertex)
            || !(Profiles.FILES.hasSinkIn(vertex) || Profiles.KAFKA.hasSinkIn(vertex)));
  }

  private static boolean hasOtherSink(Vertex vertex) {
    return vertex.getSinkClassesList().stream()
        .anyMatch(
            name ->
                !FLINKS_OWN.matcher(name).find()
                    && !Profiles.FILES.owns(name)
                    && !Profiles.KAFKA.owns(name));
  }

  private static boolean has(Vertex vertex, Pattern name) {
    return vertex.getSinkClassesList().stream().anyMatch(name.asPredicate());
  }
}
