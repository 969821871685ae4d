package io.stallpoint.wire.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.stallpoint.wire.Failure;
import io.stallpoint.wire.Thrown;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessagesTest {
  private static final String RECORD =
      "{\"email\":\"ann@example.org\",\"card\":\"4111111111111111\"}";
  private static final String FLINK = "org.apache.flink.runtime.taskmanager.Task.run(Task.java:1)";
  private static final String USER = "com.acme.Ledger.map(Ledger.java:1)";

  @ParameterizedTest
  @CsvSource({
    "java.io.IOException, org.apache.flink.formats.json.JsonRowDataDeserializationSchema.deserialize",
    "java.io.IOException, com.acme.Ledger.map",
    "java.lang.NumberFormatException, java.lang.Long.parseLong",
    "org.apache.flink.util.FlinkRuntimeException, org.apache.flink.runtime.state.heap.Heap.add",
    "org.apache.kafka.common.errors.RecordTooLargeException, org.apache.kafka.Producer.send",
    "com.amazonaws.services.s3.model.AmazonS3Exception, com.amazonaws.http.Client.execute",
    "com.acme.BadOrder, com.acme.Ledger.map"
  })
  void aRecordStaysWhateverTheClass(String type, String frame) {
    Thrown thrown = thrown(type, frame, "Failed to deserialize JSON '" + RECORD + "'.");
    assertThat(sent(thrown))
        .containsExactly(thrown.toBuilder().clearMessage().setMessageWithheld(true).build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Checkpoint expired before completing.
          Heartbeat of TaskManager with id tm-2(host-7:4711) timed out.
          TaskManager with id container_17_01(ip-10-0-0-1:8041) is no longer reachable.
          Could not complete snapshot 3 for operator enrich -> ledger (3/4)#0. Failure reason: Checkpoint was declined.
          Connection unexpectedly closed by remote task manager 'h/10.0.0.1:20637 [ tm-2 ] '. This might indicate that the remote task manager was lost.
          The rpc invocation size 15000000 exceeds the maximum akka framesize.
          Java heap space
          """)
  void flinksOwnSentencesGoWhole(String message) {
    Thrown thrown = thrown("java.lang.Exception", FLINK, message);
    assertThat(sent(thrown)).containsExactly(thrown);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          java.io.FileNotFoundException | /out/user=ann/part-0 (No space left on device) | …No space left on device)
          java.lang.Exception | Pod terminated, container termination statuses: [main(reason=OOMKilled, message=ann)] | Pod terminated…OOMKilled…
          com.amazonaws.services.s3.model.AmazonS3Exception | No key user=ann (Service: Amazon S3; Status Code: 404; Error Code: NoSuchKey; Request ID: 7A; Proxy: null) | …(Service: Amazon S3; Status Code: 404; Error Code: NoSuchKey; Request ID: 7A;…
          software.amazon.awssdk.services.s3.model.S3Exception | Access Denied (Service: S3, Status Code: 403, Request ID: 7A) for ann | Access Denied (Service: S3, Status Code: 403, Request ID: 7A)…
          """)
  void onlyTheKnownPartGoes(String type, String message, String part) {
    Thrown sent = sent(thrown(type, FLINK, message)).get(0);
    assertThat(sent.getMessage()).isEqualTo(part);
    assertThat(sent.getMessageWithheld()).isTrue();
  }

  @Test
  void valuesGoOnlyFromTheWordingsAuthor() {
    String text = "Could not restore ann from any of the 3 provided restore options.";
    String words = "Could not restore … from any of the … provided restore options.";
    Thrown users = thrown("java.io.IOException", USER, text);
    assertThat(sent(thrown("java.lang.Exception", FLINK, text + " So it failed"), users))
        .map(Thrown::getMessage)
        .containsExactly(words.replace(".", "…"), words);
    assertThat(sent(thrown("java.lang.Exception", FLINK, "Bad key: " + text)))
        .map(Thrown::getMessage)
        .containsExactly("…" + words);
  }

  @Test
  void aWrapperThatRepeatsItsCauseHasNothingToWithhold() {
    Thrown root = thrown("java.io.IOException", USER, RECORD);
    Thrown wrapper = thrown("java.lang.RuntimeException", FLINK, "java.io.IOException: " + RECORD);
    assertThat(sent(wrapper, root).get(0)).isEqualTo(wrapper.toBuilder().clearMessage().build());
  }

  @Test
  void noLetterOfAJobsTextGoesHoweverItIsMixedWithKnownWords() {
    String[] pieces = {
      "Could not perform checkpoint ",
      " for operator ",
      ")#",
      ".",
      "Execution ",
      " was cancelled",
      "(Service: ",
      "; Status Code: ",
      "; Error Code: ",
      "; Request ID: ",
      ";",
      "Pod ",
      "killed",
      "\n",
      "Connection reset",
      "ж",
      "жж 😀",
      "ж".repeat(700)
    };
    Random random = new Random(16);
    for (int round = 0; round < 2_000; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(1 + random.nextInt(12), 0, pieces.length).forEach(i -> text.append(pieces[i]));
      List<Thrown> sent =
          sent(
              thrown("java.lang.Exception", FLINK, text + " (connection to 'h')"),
              thrown("java.lang.Exception", FLINK, "Caught: " + text),
              thrown("java.io.IOException", USER, text.toString()));
      assertThat(sent).map(Thrown::getMessage).allMatch(it -> it.matches("[\\p{ASCII}…]*"));
    }
  }

  private static Thrown thrown(String type, String frame, String message) {
    return Thrown.newBuilder().setType(type).addFrames(frame).setMessage(message).build();
  }

  private static List<Thrown> sent(Thrown... causes) {
    return Messages.withhold(Failure.newBuilder().addAllCauses(List.of(causes)).build())
        .getCausesList();
  }
}
