package io.stallpoint.collector.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads config.yaml and Kubernetes manifests, with the YAML parser that Flink uses. */
final class YamlFile {
  private static final Set<String> FLINK_KINDS = Set.of("FlinkDeployment", "FlinkSessionJob");

  /** Aliases can make a small file expand without end. */
  private static final int MAX_KEYS = 50_000;

  private static final int MAX_KEY_LENGTH = 1_000;

  /** Stands for a list, which is a sound value only for options that are not checked. */
  private static final String LIST = "[]";

  private final List<List<Setting>> configurations = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();
  private int keys;

  private YamlFile() {}

  static ConfigFile read(String text) throws UnreadableConfigException {
    var file = new YamlFile();
    List<Node> documents = parse(text);
    if (documents.size() > 1) {
      throw new UnreadableConfigException(
          line(documents.get(1)), "Flink reads only one YAML document");
    }
    for (Node document : documents) {
      file.addConfiguration(document);
    }
    return new ConfigFile(file.configurations, file.findings);
  }

  static ConfigFile readManifests(String text) throws UnreadableConfigException {
    var file = new YamlFile();
    List<Node> resources = parse(text).stream().filter(YamlFile::isFlinkResource).toList();
    if (resources.isEmpty()) {
      throw new UnreadableConfigException(
          "a Kubernetes manifest without a FlinkDeployment or FlinkSessionJob");
    }
    for (Node resource : resources) {
      Optional<Node> configuration =
          child(resource, "spec").flatMap(spec -> child(spec, "flinkConfiguration"));
      if (configuration.isPresent() && !isNull(configuration.get())) {
        file.addConfiguration(configuration.get());
      }
    }
    return new ConfigFile(file.configurations, file.findings);
  }

  private void addConfiguration(Node root) throws UnreadableConfigException {
    if (!(root instanceof MappingNode mapping)) {
      throw new UnreadableConfigException(line(root), "expected 'key: value'");
    }
    List<Setting> settings = new ArrayList<>();
    flatten(mapping, "", settings);
    Map<String, Setting> first = new HashMap<>();
    for (Setting setting : settings) {
      Setting earlier = first.putIfAbsent(setting.key(), setting);
      if (earlier != null && findings.stream().noneMatch(f -> f.key().equals(setting.key()))) {
        findings.add(
            setting.warning("Line " + earlier.line() + " sets this key too, and either may win."));
      }
    }
    configurations.add(settings);
  }

  private void flatten(MappingNode mapping, String prefix, List<Setting> into)
      throws UnreadableConfigException {
    Map<String, Integer> lines = new HashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      int line = line(entry.getKeyNode());
      if (!(entry.getKeyNode() instanceof ScalarNode name)) {
        throw new UnreadableConfigException(
            line, "a key must be plain text; fill in any template first");
      }
      String key = prefix + name.getValue();
      if (++keys > MAX_KEYS || key.length() > MAX_KEY_LENGTH) {
        throw new UnreadableConfigException(
            line, "past the limit of %d keys of %d characters".formatted(MAX_KEYS, MAX_KEY_LENGTH));
      }
      Node value = entry.getValueNode();
      var setting =
          new Setting(key, value instanceof ScalarNode text ? text.getValue() : LIST, line);
      Integer earlier = lines.putIfAbsent(key, line);
      if (earlier != null) {
        findings.add(
            setting.error("Line " + earlier + " has this key too, which YAML does not allow."));
      }
      if (value instanceof MappingNode section) {
        flatten(section, key + ".", into);
      } else if (isNull(value)) {
        findings.add(setting.error("Flink does not start with a key that has no value."));
      } else {
        into.add(setting);
      }
    }
  }

  private static List<Node> parse(String text) throws UnreadableConfigException {
    List<Node> documents = new ArrayList<>();
    try {
      new Compose(LoadSettings.builder().setSchema(new CoreSchema()).build())
          .composeAllFromString(text)
          .forEach(documents::add);
    } catch (MarkedYamlEngineException e) {
      throw new UnreadableConfigException(line(e.getProblemMark()), describe(e));
    } catch (ReaderException e) {
      int at = Math.max(0, text.indexOf(e.getCodePoint()));
      throw new UnreadableConfigException(
          (int) text.substring(0, at + 1).lines().count(), "a character that YAML does not allow");
    } catch (YamlEngineException | StackOverflowError e) {
      throw new UnreadableConfigException("too deeply nested, or too many aliases");
    }
    documents.removeIf(YamlFile::isNull);
    return documents;
  }

  /** The parser's own words, without the part in which it quotes the file. */
  private static String describe(MarkedYamlEngineException e) {
    String problem = String.valueOf(e.getProblem());
    String said =
        problem.contains("(TAB)")
            ? "a tab where spaces belong"
            : problem.replaceFirst("(?s)(,? but )?(found|got).*", "");
    return "not valid YAML"
        + (said.isBlank() ? "" : ": " + said.strip())
        + e.getContextMark()
            .map(start -> " (in what starts on line " + (start.getLine() + 1) + ")")
            .orElse("");
  }

  private static boolean isFlinkResource(Node document) {
    return child(document, "kind")
        .filter(kind -> kind instanceof ScalarNode name && FLINK_KINDS.contains(name.getValue()))
        .isPresent();
  }

  private static Optional<Node> child(Node parent, String name) {
    return parent instanceof MappingNode mapping
        ? mapping.getValue().stream()
            .filter(
                entry ->
                    entry.getKeyNode() instanceof ScalarNode key && key.getValue().equals(name))
            .map(NodeTuple::getValueNode)
            .findFirst()
        : Optional.empty();
  }

  private static boolean isNull(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private static int line(Node node) {
    return line(node.getStartMark());
  }

  private static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }
}
