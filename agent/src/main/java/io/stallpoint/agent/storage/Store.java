package io.stallpoint.agent.storage;

/** What is known of the storage behind a file system. Any thread may call it. */
final class Store {
  final boolean local;

  /** Its name says S3. Whether the S3 hooks fit its client is another matter. */
  final boolean namedS3;

  /** An S3 call was seen inside one of its calls. */
  volatile boolean seenCallingS3;

  Store(boolean local, boolean namedS3) {
    this.local = local;
    this.namedS3 = namedS3;
  }
}
