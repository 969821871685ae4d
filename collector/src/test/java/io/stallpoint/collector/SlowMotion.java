package io.stallpoint.collector;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.WireFormat;
import io.stallpoint.collector.ingest.Schema;
import io.stallpoint.wire.Batch;
import io.stallpoint.wire.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Makes all that a recording holds take a multiple of its time, and end when it did. Batches are
 * put in between, as agents that keep repeating their open spans would send.
 */
public final class SlowMotion {
  private static final long REPEAT_US = 240_000_000;

  private final long endUs;
  private final int factor;

  private SlowMotion(long endUs, int factor) {
    this.endUs = endUs;
    this.factor = factor;
  }

  public static Replay of(Replay replay, int factor) {
    SlowMotion motion = new SlowMotion(replay.endAtMs() * 1000, factor);
    List<Batch> batches = new ArrayList<>();
    replay.batches().stream()
        .collect(Collectors.groupingBy(Batch::getIncarnation))
        .values()
        .forEach(agent -> batches.addAll(motion.ofAgent(agent)));
    batches.sort(Comparator.comparingLong(Batch::getSealedAtUs));
    return new Replay(batches, replay.endAtMs());
  }

  private List<Batch> ofAgent(List<Batch> recorded) {
    List<Batch> sent = new ArrayList<>();
    Map<Long, Span> open = new HashMap<>();
    for (Batch each : recorded) {
      Batch batch = slowed(each);
      repeatUntil(batch.getSealedAtUs(), sent, open);
      sent.add(batch.toBuilder().setSequence(sent.size() + 1).build());
      batch.getSpansList().forEach(span -> open.put(span.getId(), span));
      open.values().removeIf(span -> span.getEndUs() != 0);
    }
    Batch last = recorded.get(recorded.size() - 1);
    if (!last.getLast() && endUs - last.getSealedAtUs() < 4_000_000) {
      repeatUntil(endUs, sent, open);
      repeat(endUs, sent, open);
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

  private Batch slowed(Batch batch) {
    try {
      return Batch.parseFrom(
          slowed(batch.toBuilder().clearClock().build().toByteString(), Schema.BATCH));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Goes by the units in the fields' names. */
  private ByteString slowed(ByteString message, String type) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
    CodedInputStream in = message.newCodedInput();
    for (int start = 0; !in.isAtEnd(); start = in.getTotalBytesRead()) {
      int tag = in.readTag();
      int number = WireFormat.getTagFieldNumber(tag);
      FieldDescriptorProto field =
          Schema.message(type).getFieldList().stream()
              .filter(each -> each.getNumber() == number)
              .findFirst()
              .orElseThrow();
      String name = field.getName();
      if (field.getType() == FieldDescriptorProto.Type.TYPE_MESSAGE) {
        out.writeBytes(number, slowed(in.readBytes(), field.getTypeName()));
      } else if (!name.matches(".*_[um]s") || !field.getType().name().matches("TYPE_U?INT\\d+")) {
        in.skipField(tag);
        out.writeRawBytes(message.substring(start, in.getTotalBytesRead()));
      } else if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
        out.writeUInt64(number, slowed(name, in.readRawVarint64()));
      } else {
        for (CodedInputStream list = in.readBytes().newCodedInput(); !list.isAtEnd(); ) {
          out.writeUInt64(number, slowed(name, list.readRawVarint64()));
        }
      }
    }
    out.flush();
    return bytes.toByteString();
  }

  private long slowed(String field, long value) {
    if (field.matches("(.*_)?(at|start|end)_us")) {
      return endUs - (endUs - value) * factor;
    }
    if (field.equals("timestamp_ms")) {
      return endUs / 1000 - (endUs / 1000 - value) * factor;
    }
    // The largest values of a list stand for "none".
    return value == 0xFFFF_FFFFL ? value : value * factor;
  }
}
