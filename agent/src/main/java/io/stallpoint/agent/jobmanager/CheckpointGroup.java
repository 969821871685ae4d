package io.stallpoint.agent.jobmanager;

import io.stallpoint.agent.hook.HookGroup;
import io.stallpoint.agent.hook.Hooks;
import io.stallpoint.agent.record.Journal;

/** All that a job's timeline rests on. With a part of it missing, the rest would mislead. */
final class CheckpointGroup implements HookGroup {
  private final Jobs jobs;
  private final Journal journal;

  CheckpointGroup(Jobs jobs, Journal journal) {
    this.jobs = jobs;
    this.journal = journal;
  }

  @Override
  public String name() {
    return "jm-checkpoints";
  }

  @Override
  public void declare(Hooks hooks) {
    CoordinatorFields fields = new CoordinatorFields(hooks);
    new JobHooks(jobs, fields).declare(hooks);
    new GateHooks(jobs, fields).declare(hooks);
    new TriggerHooks(jobs, fields).declare(hooks);
    new CompletionHooks(jobs, journal, fields).declare(hooks);
  }
}
