package io.stallpoint.lab.s3;

/** An error as S3 words it. */
public enum Refusal {
  SLOW_DOWN(503, "Slow Down", "SlowDown"),
  ACCESS_DENIED(403, "Forbidden", "AccessDenied"),
  INTERNAL_ERROR(500, "Internal Server Error", "InternalError");

  final int status;
  // A HEAD response has no body, so clients go by the reason phrase.
  final String reasonPhrase;
  private final String code;

  Refusal(int status, String reasonPhrase, String code) {
    this.status = status;
    this.reasonPhrase = reasonPhrase;
    this.code = code;
  }

  String body() {
    return "<Error><Code>" + code + "</Code><Message>" + reasonPhrase + "</Message></Error>";
  }
}
