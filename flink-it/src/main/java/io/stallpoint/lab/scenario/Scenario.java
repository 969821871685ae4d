package io.stallpoint.lab.scenario;

import io.stallpoint.lab.cluster.Job;
import io.stallpoint.lab.cluster.Setup;
import io.stallpoint.lab.s3.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A cluster, a job, what goes wrong and what the report must say. Each instance is run once. */
public final class Scenario {
  final List<Job> neighbours = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();
  final List<Step> steps = new ArrayList<>();
  Duration patience = Duration.ofSeconds(30);

  private final String name;
  private final String story;
  private Setup setup = Setup.flink();
  private Job job = Job.orders();
  private Expectation expectation = Expectation.none();

  /** Something done to a running cluster. */
  public interface Action {
    void doTo(Run run) throws Exception;
  }

  record Step(int afterCheckpoints, Action action) {}

  private Scenario(String name, String story) {
    this.name = name;
    this.story = story;
  }

  public static Scenario scenario(String name, String story) {
    return new Scenario(name, story);
  }

  public Scenario cluster(Setup setup) {
    this.setup = setup;
    return this;
  }

  /** The job that is judged. */
  public Scenario job(Job job) {
    this.job = job;
    return this;
  }

  public Job job() {
    return job;
  }

  /** Another job in the same cluster. */
  public Scenario beside(Job neighbour) {
    neighbours.add(neighbour);
    return this;
  }

  /** A fault of S3 that is there from the start. */
  public Scenario fault(Fault fault) {
    faults.add(fault);
    return this;
  }

  /** Acts once the job has completed this many checkpoints. Actions run in the order given. */
  public Scenario after(int checkpoints, Action action) {
    steps.add(new Step(checkpoints, action));
    return this;
  }

  /** How long the right verdict may take after the last action, or after the job's submission. */
  public Scenario patienceSeconds(int seconds) {
    patience = Duration.ofSeconds(seconds);
    return this;
  }

  public Scenario expect(Expectation expectation) {
    this.expectation = expectation;
    return this;
  }

  /** It attaches the agent or gives it an option, so it makes no sense without one. */
  public boolean isAboutTheAgent() {
    return name.contains("attach") || setup.hasAgentOptions();
  }

  public String name() {
    return name;
  }

  public String story() {
    return story;
  }

  public Setup setup() {
    return setup;
  }

  public Expectation expectation() {
    return expectation;
  }

  int slots() {
    return job.parallelism() + neighbours.stream().mapToInt(Job::parallelism).sum();
  }

  @Override
  public String toString() {
    return name;
  }
}
