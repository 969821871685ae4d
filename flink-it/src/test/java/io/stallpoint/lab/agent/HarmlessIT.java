package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.Program.agent;
import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.lab.agent.Program.Result;
import io.stallpoint.lab.cluster.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The packaged agent in a small JVM, used in the ways that it should not be. */
class HarmlessIT {
  private static final String FLINK = "1.17.0";
  private static final String FLINKS_OWN_ANSWER = "java.lang.NullPointerException in checkNotNull";

  @TempDir Path folder;

  @Test
  void theHostCanLoadNothingButTheBootPackage() throws Exception {
    try (JarFile jar = new JarFile(Project.agentJar().toFile())) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> !name.endsWith("/")))
          .filteredOn(name -> name.endsWith(".class") || !name.startsWith("core/"))
          .contains("io/stallpoint/agent/boot/Bridge.class")
          .allMatch(name -> name.matches("io/stallpoint/agent/boot/[^/]+|META-INF/MANIFEST.MF"));
    }
  }

  @Test
  void isSilentAndIdleWhereThereIsNoFlink() throws Exception {
    try (Program host = Program.host(null, "-javaagent:" + renamedJar() + "=nonsense")) {
      host.ask("threads");
      assertThat(host.finish()).isEqualTo(new Result(0, "[]\n", ""));
    }
  }

  @Test
  void isSilentAndShipsNothingInAClientOfFlinks() throws Exception {
    try (Program host = Program.host(FLINK, agent("spool=" + folder))) {
      host.ask("hello");
      assertThat(host.finish()).isEqualTo(new Result(0, "hello\n", ""));
    }
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"colector=x, unknown option", "disable=s4, the hook groups are"})
  void badOptionsCostOneLine(String options, String message) throws Exception {
    try (Program host = Program.host(FLINK, agent(options))) {
      assertThat(host.ask("become")).isEqualTo(FLINKS_OWN_ANSWER);
      Result result = host.finish();
      assertThat(result.status()).isZero();
      assertThat(result.err().lines())
          .singleElement()
          .asString()
          .startsWith("stallpoint: not started: ")
          .contains(message);
    }
  }

  @Test
  void worksRenamedAndRunsOnceIfGivenTwice() throws Exception {
    String renamed = "-javaagent:" + renamedJar() + "=spool=" + folder;
    try (Program host = Program.host(FLINK, renamed, renamed)) {
      assertThat(host.ask("become")).isEqualTo(FLINKS_OWN_ANSWER);
      assertThat(host.finish().err()).doesNotContain("stallpoint:");
    }
    Spooled spool = new Spooled(folder);
    assertThat(spool.incarnations()).isOne();
    assertThat(spool.lastContext().getProcess()).isEqualTo("tm-9");
  }

  @Test
  void aHookThatThrowsIsCountedAndShownOnce() throws Exception {
    try (Program host = Program.host(FLINK, agent("spool=" + folder))) {
      host.ask("become");
      assertThat(host.ask("provoke")).isEqualTo(FLINKS_OWN_ANSWER);
      assertThat(host.ask("provoke")).isEqualTo(FLINKS_OWN_ANSWER);
      assertThat(host.finish().err().lines())
          .singleElement()
          .asString()
          .contains("a hook failed", "TaskManagerRunner.startTaskManager");
    }
    assertThat(new Spooled(folder).lastBatch().getHookErrors()).isEqualTo(2);
  }

  private Path renamedJar() throws Exception {
    return Files.copy(Project.agentJar(), folder.resolve("my agent #2.jar"));
  }
}
