package io.stallpoint.agent.storage;

import io.stallpoint.agent.record.Now;
import io.stallpoint.agent.record.StorageTally;
import io.stallpoint.agent.record.StorageTally.Sum;
import io.stallpoint.wire.StorageUse;
import org.jspecify.annotations.Nullable;

/**
 * One call of an S3 client, whichever SDK makes it: a run of attempts, each of which waits for a
 * connection, is sent and is answered, with a back-off before the next. Every step is counted as it
 * happens. One thread at a time reports the steps; the agent's threads read the current wait.
 */
final class S3Call extends OpenCall {
  static final int NO_RESPONSE = 0;

  private static final long SMALL_PUT_BYTES = 256 * 1024;
  private static final int MAX_ERROR_CHARS = 80;
  private static final long NEVER = 0;

  /** The call that the thread was in when it took up this one. */
  @Nullable S3Call outer;

  /** Calls to other services that the thread is in, such as one to STS for credentials. */
  int foreignCalls;

  private final String operation;
  private final Series series;
  private final long uploadBytes;

  private @Nullable String bucket;
  private String key = "";
  private boolean attempting;
  private long attemptStartUs;
  private boolean sent;
  private long sentAtUs = NEVER;
  private boolean starved;
  private int status;
  private @Nullable String errorCode;

  private volatile long poolWaitSinceUs = NEVER;
  private volatile long connectSinceUs = NEVER;
  private volatile long backoffSinceUs = NEVER;
  private volatile Sum backoffCause = Sum.FAILED_US;

  S3Call(RequestLog log, String operation, long uploadBytes) {
    super(log);
    this.operation = operation;
    this.series = log.series(operation, scope.purpose());
    this.uploadBytes = uploadBytes;
    charge(Sum.CALLS, 1);
  }

  static boolean isUpload(String operation) {
    return operation.equals("PutObject") || operation.equals("UploadPart");
  }

  boolean isDownload() {
    return operation.equals("GetObject");
  }

  boolean isSingleDelete() {
    return operation.equals("DeleteObject");
  }

  void address(@Nullable String bucketName, @Nullable String keyOrPrefix) {
    bucket = bucketName;
    key = keyOrPrefix == null ? "" : keyOrPrefix;
  }

  void startAttempt() {
    attemptStartUs = Now.us();
    long sinceUs = backoffSinceUs;
    if (sinceUs != NEVER) {
      backoffSinceUs = NEVER;
      series.backoffUs.addAndGet(attemptStartUs - sinceUs);
      charge(backoffCause, attemptStartUs - sinceUs);
    }
    attempting = true;
    sent = false;
    sentAtUs = NEVER;
    starved = false;
    status = NO_RESPONSE;
    errorCode = null;
  }

  void startPoolWait() {
    poolWaitSinceUs = Now.us();
  }

  void endPoolWait(boolean gotConnection) {
    long sinceUs = poolWaitSinceUs;
    if (sinceUs != NEVER) {
      poolWaitSinceUs = NEVER;
      long waitedUs = Now.us() - sinceUs;
      series.poolWaitUs.addAndGet(waitedUs);
      charge(Sum.POOL_WAIT_US, waitedUs);
      attemptStartUs += waitedUs;
      starved = !gotConnection;
    }
  }

  void startConnect() {
    connectSinceUs = Now.us();
  }

  /** A connection that fails is part of a failed attempt, and says nothing of the distance. */
  void endConnect(boolean connected) {
    long tookUs = elapsedUs(connectSinceUs, Now.us());
    connectSinceUs = NEVER;
    if (connected) {
      series.transit.connects.record(tookUs);
      charge(Sum.CONNECTS, 1);
      charge(Sum.CONNECT_US, tookUs);
    }
  }

  /** Counted at once, since the server has the request even if it never answers. */
  void send() {
    sentAtUs = Now.us();
    if (attempting && !sent) {
      sent = true;
      series.attempts.incrementAndGet();
      charge(Sum.ATTEMPTS, 1);
    }
  }

  void receive(int httpStatus, @Nullable String code) {
    if (sentAtUs != NEVER) {
      series.transit.answers.record(Now.us() - sentAtUs);
    }
    // An answer proves that the request was sent, also by an HTTP client that has no hooks.
    send();
    sentAtUs = NEVER;
    status = httpStatus;
    errorCode = code;
  }

  void download(long bytes) {
    series.bytes.addAndGet(bytes);
  }

  /** {@code thrown} names the failure if the answer does not. */
  void endAttempt(boolean succeeded, @Nullable Throwable thrown) {
    if (!attempting) {
      return;
    }
    attempting = false;
    endPoolWait(false);
    if (sent) {
      series.recordStatus(status);
      if (bucket != null) {
        log.prefixes.note(series, bucket, key, isThrottled());
      }
    }
    if (succeeded) {
      if (isUpload(operation)) {
        countUpload(Now.us() - attemptStartUs);
      }
    } else if (!isProbeMiss() && status / 100 != 3 && !Outcomes.isCancellation(thrown)) {
      countFailure(thrown);
    }
  }

  /** Returns whether the call failed for good. */
  boolean end(@Nullable Throwable thrown) {
    endAttempt(thrown == null, thrown);
    long durationUs = hide();
    boolean failed = thrown != null && !isProbeMiss() && !Outcomes.isCancellation(thrown);
    series.recordCall(durationUs, failed);
    charge(Sum.CALL_US, durationUs);
    return failed;
  }

  private boolean isThrottled() {
    return status == 503 || status == 429;
  }

  private boolean isProbeMiss() {
    return status == 404 && operation.startsWith("Head");
  }

  private void countUpload(long durationUs) {
    series.bytes.addAndGet(uploadBytes);
    charge(Sum.PUTS, 1);
    charge(Sum.PUT_BYTES, uploadBytes);
    charge(Sum.PUT_US, durationUs);
    if (uploadBytes < SMALL_PUT_BYTES) {
      charge(Sum.SMALL_PUTS, 1);
      charge(Sum.SMALL_PUT_US, durationUs);
    }
  }

  private void countFailure(@Nullable Throwable thrown) {
    if (starved) {
      // Giving up on the pool and trying again later is still waiting for a connection.
      backoffCause = Sum.POOL_WAIT_US;
    } else if (isThrottled()) {
      backoffCause = Sum.THROTTLED_US;
      series.throttled.incrementAndGet();
      charge(Sum.THROTTLED, 1);
      charge(Sum.THROTTLED_US, Now.us() - attemptStartUs);
    } else {
      backoffCause = Sum.FAILED_US;
      charge(Sum.FAILED_ATTEMPTS, 1);
      charge(Sum.FAILED_US, Now.us() - attemptStartUs);
    }
    backoffSinceUs = Now.us();
    StorageTally tally = scope.tally();
    if (tally != null) {
      tally.noteError(describe(thrown));
    }
  }

  /** Never an exception's message, which can hold a signed URL. */
  private String describe(@Nullable Throwable thrown) {
    String code = errorCode;
    if (code != null) {
      // An answer to HEAD has no body, so SDK v1 makes up "503 Slow Down" for "SlowDown".
      code = code.replace(status + " ", "").replace(" ", "");
    } else {
      code = thrown == null ? "" : thrown.getClass().getSimpleName();
    }
    String error = (status == NO_RESPONSE ? code : status + " " + code).trim();
    return error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS));
  }

  @Override
  Series series() {
    return series;
  }

  @Override
  public void addTimeSoFar(StorageUse.Builder use, long nowUs) {
    use.setInFlight(use.getInFlight() + 1).setCallUs(use.getCallUs() + ageUs(nowUs));
    use.setPoolWaitUs(use.getPoolWaitUs() + elapsedUs(poolWaitSinceUs, nowUs));
    use.setConnectUs(use.getConnectUs() + elapsedUs(connectSinceUs, nowUs));
    long backoffUs = elapsedUs(backoffSinceUs, nowUs);
    Sum cause = backoffCause;
    if (cause == Sum.POOL_WAIT_US) {
      use.setPoolWaitUs(use.getPoolWaitUs() + backoffUs);
    } else if (cause == Sum.THROTTLED_US) {
      use.setThrottledUs(use.getThrottledUs() + backoffUs);
    } else {
      use.setFailedUs(use.getFailedUs() + backoffUs);
    }
  }

  private static long elapsedUs(long sinceUs, long nowUs) {
    return sinceUs == NEVER ? 0 : Math.max(0, nowUs - sinceUs);
  }
}
