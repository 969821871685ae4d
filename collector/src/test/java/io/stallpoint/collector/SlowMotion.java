package io.stallpoint.collector;

import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A {@link Stretch} with batches put in between, as agents that keep repeating their open spans
 * would send.
 */
public final class SlowMotion {
  private static final long REPEAT_US = 240_000_000;

  private SlowMotion() {}

  public static Replay of(Replay recorded, int factor) {
    Replay replay = Stretch.of(recorded, factor);
    List<Batch> batches = new ArrayList<>();
    replay.batches().stream()
        .collect(Collectors.groupingBy(Batch::getIncarnation))
        .values()
        .forEach(agent -> batches.addAll(ofAgent(agent)));
    batches.sort(Comparator.comparingLong(Batch::getSealedAtUs));
    return new Replay(batches, replay.endAtMs());
  }

  private static List<Batch> ofAgent(List<Batch> recorded) {
    List<Batch> sent = new ArrayList<>();
    Map<Long, Span> open = new HashMap<>();
    for (Batch batch : recorded) {
      repeatUntil(batch.getSealedAtUs(), sent, open);
      sent.add(batch.toBuilder().setSequence(sent.size() + 1).build());
      batch.getSpansList().forEach(span -> open.put(span.getId(), span));
      open.values().removeIf(span -> span.getEndUs() != 0);
    }
    return sent;
  }

  private static void repeatUntil(long untilUs, List<Batch> sent, Map<Long, Span> open) {
    while (!sent.isEmpty() && sent.get(sent.size() - 1).getSealedAtUs() + REPEAT_US < untilUs) {
      repeat(sent.get(sent.size() - 1).getSealedAtUs() + REPEAT_US, sent, open);
    }
  }

  private static void repeat(long atUs, List<Batch> sent, Map<Long, Span> open) {
    sent.add(
        Batch.newBuilder()
            .setIncarnation(sent.get(0).getIncarnation())
            .setSequence(sent.size() + 1)
            .setSealedAtUs(atUs)
            .addAllSpans(open.values())
            .build());
  }
}
