package io.stallpoint.agent.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The user's own kubectl, with the user's own credentials. */
final class Kubectl {
  private static final int PATIENCE_SECONDS = 180;

  /** kubectl ran, and said no. The message is what it or the pod's command printed. */
  static final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  private final List<String> flags;

  Kubectl(List<String> flags) {
    this.flags = flags;
  }

  /** Returns its standard output. */
  String run(List<String> arguments, byte[]... input) throws IOException {
    List<String> command = new ArrayList<>();
    command.add("kubectl");
    command.addAll(flags);
    command.addAll(arguments);
    Path out = Files.createTempFile("stallpoint", ".out");
    Path err = Files.createTempFile("stallpoint", ".err");
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      feed(process, input);
      if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        process.destroyForcibly();
        throw new Refusal("kubectl did not finish in " + PATIENCE_SECONDS + " s");
      }
      if (process.exitValue() != 0) {
        String said = text(err);
        throw new Refusal(said.isEmpty() ? "kubectl exited with " + process.exitValue() : said);
      }
      return text(out);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } finally {
      Files.delete(out);
      Files.delete(err);
    }
  }

  /** On a thread of its own, so that a kubectl that does not read cannot outlast the patience. */
  private static void feed(Process process, byte[][] input) {
    Thread feeder =
        new Thread(
            () -> {
              try (OutputStream in = process.getOutputStream()) {
                for (byte[] part : input) {
                  in.write(part);
                }
              } catch (IOException endedEarly) {
                // Its exit status and its message say why.
              }
            });
    feeder.setDaemon(true);
    feeder.start();
  }

  /** A pod's output goes to the user's terminal, so it loses its control characters. */
  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8)
        .replaceAll("[\\p{Cc}&&[^\\n\\t]]", "")
        .trim();
  }
}
