package io.stallpoint.collector.evidence;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads some fields of a serialized message, and neither decodes nor copies the messages within. A
 * wide job's figures take several times the room once they are objects.
 */
public final class Fields {
  interface Numbers {
    void take(int field, long value);
  }

  /** Strings and messages. */
  interface Bytes {
    void take(int field, ByteString value);
  }

  private Fields() {}

  /** A field of another type than the schema's is an unknown one, so the types are kept apart. */
  static void walk(ByteString message, Numbers numbers, Bytes bytes) {
    CodedInputStream in = message.newCodedInput();
    in.enableAliasing(true);
    try {
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        int field = WireFormat.getTagFieldNumber(tag);
        switch (WireFormat.getTagWireType(tag)) {
          case WireFormat.WIRETYPE_VARINT -> numbers.take(field, in.readInt64());
          case WireFormat.WIRETYPE_LENGTH_DELIMITED -> bytes.take(field, in.readBytes());
          default -> in.skipField(tag);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The values of a field that holds strings or messages. */
  static List<ByteString> all(ByteString message, int wanted) {
    List<ByteString> values = new ArrayList<>();
    walk(
        message,
        (field, number) -> {},
        (field, value) -> {
          if (field == wanted) {
            values.add(value);
          }
        });
    return values;
  }

  /** Of the packed numbers of a repeated field. */
  static int largest(ByteString packed) {
    CodedInputStream in = packed.newCodedInput();
    try {
      int largest = 0;
      while (!in.isAtEnd()) {
        largest = Math.max(largest, in.readUInt32());
      }
      return largest;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Where the fields from this number on begin. The store writes them in order, and a message can
   * be cut between any two.
   */
  public static int startOf(ByteString message, int field) {
    CodedInputStream in = message.newCodedInput();
    try {
      int start = 0;
      for (int tag = in.readTag();
          tag != 0 && WireFormat.getTagFieldNumber(tag) < field;
          tag = in.readTag()) {
        in.skipField(tag);
        start = in.getTotalBytesRead();
      }
      return start;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T parse(Parser<T> parser, ByteString message) {
    return parse(parser, message.toByteArray());
  }

  public static <T> T parse(Parser<T> parser, byte[] body) {
    try {
      return parser.parseFrom(body);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }
}
