package io.stallpoint.collector.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/**
 * What a file holds.
 *
 * @param configurations one, or one for each Kubernetes resource
 * @param findings faults in the way that the file is written
 */
record ConfigFile(List<List<Setting>> configurations, List<Finding> findings) {
  private static final int MAX_BYTES = 1 << 20;
  private static final String FLAT_NAME = "flink-conf.yaml";
  private static final String YAML_NAME = "config.yaml";
  private static final Pattern MANIFEST =
      Pattern.compile("(?m)^(apiVersion|\\s*\"apiVersion\")\\s*:");

  static ConfigFile read(Path path, FlinkVersion version) throws UnreadableConfigException {
    String text = text(path);
    if (MANIFEST.matcher(text).find()) {
      return YamlFile.readManifests(text);
    }
    String name = String.valueOf(path.getFileName());
    // 1.19 and 1.20 know both formats, and choose by the file's name.
    boolean yaml =
        version.atLeast(2, 0)
            || (version.atLeast(1, 19)
                && !name.equals(FLAT_NAME)
                && (name.equals(YAML_NAME) || FlatFile.looksLikeYaml(text)));
    ConfigFile file = yaml ? YamlFile.read(text) : FlatFile.read(text);
    if (!name.equals(yaml ? FLAT_NAME : YAML_NAME)) {
      return file;
    }
    List<Finding> findings = new ArrayList<>(file.findings());
    findings.add(
        new Setting(name, "", null)
            .info(
                "Flink %s reads this file only under the name %s."
                    .formatted(version, yaml ? YAML_NAME : FLAT_NAME)));
    return new ConfigFile(file.configurations(), findings);
  }

  private static String text(Path path) throws UnreadableConfigException {
    try (InputStream file = Files.newInputStream(path)) {
      byte[] bytes = file.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new UnreadableConfigException("larger than the limit of 1 MiB");
      }
      BOMInputStream in =
          BOMInputStream.builder()
              .setInputStream(new ByteArrayInputStream(bytes))
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      String text =
          IOUtils.toString(in, Objects.requireNonNullElse(in.getBOMCharsetName(), UTF_8.name()));
      int zero = text.indexOf('\0');
      if (zero >= 0) {
        int line = (int) text.substring(0, zero + 1).lines().count();
        throw new UnreadableConfigException(line, "not text; save the file as UTF-8");
      }
      return text.replaceAll("\r\n?", "\n");
    } catch (NoSuchFileException e) {
      throw new UnreadableConfigException("no such file");
    } catch (AccessDeniedException e) {
      throw new UnreadableConfigException("permission denied");
    } catch (IOException e) {
      throw new UnreadableConfigException(String.valueOf(e.getMessage()));
    }
  }
}
