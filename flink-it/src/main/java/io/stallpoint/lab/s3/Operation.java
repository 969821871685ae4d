package io.stallpoint.lab.s3;

import com.google.common.base.CaseFormat;
import java.util.Set;

/** The operations of S3 that Flink's file systems use. */
public enum Operation {
  PUT_OBJECT,
  COPY_OBJECT,
  GET_OBJECT,
  HEAD_OBJECT,
  DELETE_OBJECT,
  DELETE_OBJECTS,
  LIST_OBJECTS,
  LIST_OBJECTS_V2,
  HEAD_BUCKET,
  CREATE_MULTIPART_UPLOAD,
  UPLOAD_PART,
  LIST_PARTS,
  COMPLETE_MULTIPART_UPLOAD,
  ABORT_MULTIPART_UPLOAD,
  LIST_MULTIPART_UPLOADS,
  OTHER;

  /** S3's own name, such as {@code PutObject}. */
  public String s3Name() {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name());
  }

  static Operation onBucket(String method, Set<String> parameters) {
    return switch (method) {
      case "HEAD" -> HEAD_BUCKET;
      case "POST" -> parameters.contains("delete") ? DELETE_OBJECTS : OTHER;
      case "GET" -> listing(parameters);
      default -> OTHER;
    };
  }

  static Operation onObject(String method, Set<String> parameters, boolean copies) {
    boolean ofUpload = parameters.contains("uploadId");
    return switch (method) {
      case "HEAD" -> HEAD_OBJECT;
      case "GET" -> ofUpload ? LIST_PARTS : GET_OBJECT;
      case "PUT" -> ofUpload ? UPLOAD_PART : copies ? COPY_OBJECT : PUT_OBJECT;
      case "POST" -> ofUpload ? COMPLETE_MULTIPART_UPLOAD : CREATE_MULTIPART_UPLOAD;
      case "DELETE" -> ofUpload ? ABORT_MULTIPART_UPLOAD : DELETE_OBJECT;
      default -> OTHER;
    };
  }

  private static Operation listing(Set<String> parameters) {
    if (parameters.contains("uploads")) {
      return LIST_MULTIPART_UPLOADS;
    }
    if (parameters.contains("acl") || parameters.contains("location")) {
      return OTHER;
    }
    return parameters.contains("list-type") ? LIST_OBJECTS_V2 : LIST_OBJECTS;
  }
}
