package io.stallpoint.collector.source.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Stack;
import io.stallpoint.wire.Thrown;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class StackTextTest {
  @Test
  void aPrintedExceptionIsReadBackWithTheFramesThatItShares() {
    Exception root = new IllegalStateException("two\n\tat lines of (a record)\nCaused by: a user");
    Exception outer = new IOException("outer", root);
    outer.addSuppressed(new ArithmeticException("aside"));
    StringWriter text = new StringWriter();
    outer.printStackTrace(new PrintWriter(text));

    List<Thrown> causes = StackText.failure(text.toString()).getCausesList();

    assertThat(causes)
        .extracting(Thrown::getType)
        .containsExactly("java.io.IOException", "java.lang.IllegalStateException");
    assertThat(causes.get(1).getMessage()).isEqualTo(root.getMessage());
    assertThat(causes.get(1).getFrames(0)).startsWith(getClass().getName() + ".aPrinted");
    assertThat(causes.get(1).getFramesList().subList(1, 10))
        .isEqualTo(causes.get(0).getFramesList().subList(1, 10));
  }

  @Test
  void framesLoseTheirLoaderAndModule() {
    Stack stack =
        StackText.thread(
            "t",
            """
            "t" Id=7 WAITING on java.lang.Object@1
            \tat java.base@17.0.15/java.lang.Object.wait(Native Method)
            \t-  waiting on java.lang.Object@1
            \tat app//org.acme.Task$$Lambda$852/0x00007f85.run(Unknown Source)
            \tat com.acme.Job$$Lambda$1/0x01.run(Unknown Source)
            \tat com.acme.Job.<init>(Job.scala:4)
            \t...
            """);

    assertThat(stack.getState()).isEqualTo("WAITING");
    assertThat(stack.getFramesList())
        .containsExactly(
            "java.lang.Object.wait(Native Method)",
            "org.acme.Task$$Lambda$852/0x00007f85.run(Unknown Source)",
            "com.acme.Job$$Lambda$1/0x01.run(Unknown Source)",
            "com.acme.Job.<init>(Job.scala:4)");
  }
}
