package io.stallpoint.lab.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.gaul.shaded.org.eclipse.jetty.server.Request;
import org.gaul.shaded.org.eclipse.jetty.server.handler.HandlerWrapper;
import org.gaul.shaded.org.eclipse.jetty.util.MultiMap;
import org.gaul.shaded.org.eclipse.jetty.util.UrlEncoded;

/** Counts each request as it arrives and applies the faults to it. Any thread may use it. */
final class FaultHandler extends HandlerWrapper {
  final List<Fault> faults = new CopyOnWriteArrayList<>();
  final Map<String, Long> counts = new ConcurrentSkipListMap<>();

  private final ToLongFunction<String> objectBytes;
  private final Consumer<String> delete;

  FaultHandler(ToLongFunction<String> objectBytes, Consumer<String> delete) {
    this.delete = delete;
    this.objectBytes = objectBytes;
  }

  @Override
  public void handle(
      String path, Request base, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    // The servlet's own parameters would consume a body that is sent as a form.
    MultiMap<String> query = new MultiMap<>();
    UrlEncoded.decodeTo(Objects.toString(request.getQueryString(), ""), query, UTF_8);
    String object = path.replaceFirst("^/[^/]*/?", "");
    boolean copies = request.getHeader("x-amz-copy-source") != null;
    Operation operation =
        object.isEmpty()
            ? Operation.onBucket(request.getMethod(), query.keySet())
            : Operation.onObject(request.getMethod(), query.keySet(), copies);
    String key = object.isEmpty() ? Objects.toString(query.getValue("prefix", 0), "") : object;
    counts.merge(operation.s3Name(), 1L, Long::sum);

    for (Fault fault : faults) {
      if (!fault.appliesTo(operation, key)) {
        continue;
      }
      boolean downloads = operation == Operation.GET_OBJECT;
      hold(fault.holdMs(downloads ? objectBytes.applyAsLong(key) : request.getContentLengthLong()));
      Optional<Refusal> refusal = fault.refusalOf(operation + key + request.getQueryString());
      if (refusal.isPresent()) {
        refuse(base, refusal.get());
        return;
      }
    }
    List<Fault> byKey = faults.stream().filter(Fault::reachesIntoBatches).toList();
    if (operation == Operation.DELETE_OBJECTS && !byKey.isEmpty()) {
      BatchFaults.answer(base, byKey, delete);
      return;
    }
    super.handle(path, base, request, response);
  }

  private static void hold(long millis) throws IOException {
    try {
      Thread.sleep(Math.max(0, millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The server is stopping", e);
    }
  }

  private static void refuse(Request request, Refusal refusal) throws IOException {
    request.getInputStream().transferTo(OutputStream.nullOutputStream());
    request.getResponse().setStatusWithReason(refusal.status, refusal.reasonPhrase);
    request.getResponse().setContentType("application/xml");
    request.getResponse().getOutputStream().write(refusal.body().getBytes(UTF_8));
    request.setHandled(true);
  }
}
