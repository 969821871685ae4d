package io.stallpoint.lab.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.gaul.shaded.org.eclipse.jetty.server.Request;

/** Answers a DeleteObjects as S3 does when some keys fail: with 200, and an error for each. */
final class BatchFaults {
  private static final Pattern KEY = Pattern.compile("<Key>([^<&]*)</Key>");

  private BatchFaults() {}

  static void answer(Request request, List<Fault> faults, Consumer<String> delete)
      throws IOException {
    Matcher keys = KEY.matcher(new String(request.getInputStream().readAllBytes(), UTF_8));
    StringBuilder answer = new StringBuilder("<DeleteResult>");
    while (keys.find()) {
      String key = keys.group(1);
      Optional<Refusal> refusal =
          faults.stream()
              .filter(fault -> fault.appliesTo(Operation.DELETE_OBJECT, key))
              .flatMap(fault -> fault.refusalOf("batched " + key).stream())
              .findFirst();
      if (refusal.isPresent()) {
        answer.append(refusal.get().body().replace("<Error>", "<Error>" + keys.group()));
      } else {
        delete.accept(key);
        answer.append("<Deleted>").append(keys.group()).append("</Deleted>");
      }
    }
    request.getResponse().setContentType("application/xml");
    request.getResponse().getOutputStream().write((answer + "</DeleteResult>").getBytes(UTF_8));
    request.setHandled(true);
  }
}
