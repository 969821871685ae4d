package io.stallpoint.collector.store;

import com.google.protobuf.ByteString;
import io.stallpoint.wire.OperatorReading;
import io.stallpoint.wire.Reading;
import io.stallpoint.wire.SubtaskReading;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A {@link Reading} that stays serialized, so that a report can decode one operator at a time.
 *
 * @param atUs on the collector's clock, unlike the instant in the message
 */
public record PackedReading(long atUs, ByteString message) {
  /** One operator's part of a reading. */
  public record Subtasks(ByteString operatorReading) {
    public List<SubtaskReading> decode() {
      return Fields.parse(OperatorReading.parser(), operatorReading).getSubtasksList();
    }
  }

  public record Operator(String job, String vertex, int position, String name) {}

  static PackedReading of(ByteString message, ClockOffset offset) {
    Reading.Builder head = Reading.newBuilder();
    Fields.walk(
        message,
        (field, number) -> {
          if (field == Reading.AT_US_FIELD_NUMBER) {
            head.setAtUs(number);
          }
        },
        (field, value) -> {});
    return new PackedReading(offset.apply(head.getAtUs()), message);
  }

  public void forEachOperator(BiConsumer<Operator, Subtasks> visitor) {
    for (ByteString part : Fields.all(message, Reading.OPERATORS_FIELD_NUMBER)) {
      visitor.accept(operator(part), new Subtasks(part));
    }
  }

  private static Operator operator(ByteString part) {
    OperatorReading.Builder head = OperatorReading.newBuilder();
    Fields.walk(
        part,
        (field, number) -> {
          if (field == OperatorReading.POSITION_FIELD_NUMBER) {
            head.setPosition((int) number);
          }
        },
        (field, value) -> {
          switch (field) {
            case OperatorReading.JOB_FIELD_NUMBER -> head.setJob(value.toStringUtf8());
            case OperatorReading.VERTEX_FIELD_NUMBER -> head.setVertex(value.toStringUtf8());
            case OperatorReading.NAME_FIELD_NUMBER -> head.setName(value.toStringUtf8());
            default -> {}
          }
        });
    return new Operator(head.getJob(), head.getVertex(), head.getPosition(), head.getName());
  }
}
