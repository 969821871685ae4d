package io.stallpoint.collector.store;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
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
final class Fields {
  interface Reader {
    /** A field that it does not read is skipped. */
    void read(int field, CodedInputStream value) throws IOException;
  }

  private Fields() {}

  static void walk(ByteString message, Reader reader) {
    CodedInputStream in = message.newCodedInput();
    in.enableAliasing(true);
    try {
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        int position = in.getTotalBytesRead();
        reader.read(WireFormat.getTagFieldNumber(tag), in);
        if (in.getTotalBytesRead() == position) {
          in.skipField(tag);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The values of a field that holds strings or messages. */
  static List<ByteString> all(ByteString message, int number) {
    List<ByteString> values = new ArrayList<>();
    walk(
        message,
        (field, in) -> {
          if (field == number) {
            values.add(in.readBytes());
          }
        });
    return values;
  }

  static <T> T parse(Parser<T> parser, ByteString message) {
    return Facts.parse(parser, message.toByteArray());
  }
}
