package io.stallpoint.collector.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Checks a configuration, from a file or from a running process. */
public final class ConfigCheck {
  private ConfigCheck() {}

  /** The findings in the order of their lines. */
  public static List<Finding> ofFile(Path path, Catalogue catalogue)
      throws UnreadableConfigException {
    ConfigFile file = ConfigFile.read(path, catalogue.version());
    List<Finding> findings = new ArrayList<>(file.findings());
    for (List<Setting> configuration : file.configurations()) {
      findings.addAll(of(new Settings(catalogue, configuration), Observed.NOTHING));
    }
    findings.sort(Comparator.comparing(Finding::line, Comparator.nullsFirst(Integer::compare)));
    return findings;
  }

  public static List<Finding> of(Settings settings, Observed observed) {
    List<Finding> findings = new ArrayList<>();
    var keyRules = new KeyRules(settings.catalogue());
    for (Setting setting : settings.all()) {
      keyRules
          .check(setting)
          .or(() -> ValueRules.check(setting, settings.catalogue()))
          .ifPresent(findings::add);
    }
    findings.addAll(CheckpointRules.check(settings, observed));
    findings.addAll(S3Rules.check(settings, observed));
    return findings;
  }
}
