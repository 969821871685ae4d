package io.stallpoint.lab.s3;

import static io.stallpoint.lab.s3.Fault.on;
import static io.stallpoint.lab.s3.Operation.GET_OBJECT;
import static io.stallpoint.lab.s3.Operation.PUT_OBJECT;
import static io.stallpoint.lab.s3.S3Server.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.ClientConfiguration;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.AmazonS3ClientBuilder;
import com.amazonaws.services.s3.model.CompleteMultipartUploadRequest;
import com.amazonaws.services.s3.model.DeleteObjectsRequest;
import com.amazonaws.services.s3.model.InitiateMultipartUploadRequest;
import com.amazonaws.services.s3.model.PartETag;
import com.amazonaws.services.s3.model.UploadPartRequest;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class S3ServerTest {
  private S3Server server;
  private AmazonS3 client;

  @BeforeEach
  void start() throws Exception {
    server = new S3Server();
    client =
        AmazonS3ClientBuilder.standard()
            .withEndpointConfiguration(
                new EndpointConfiguration(server.endpoint().toString(), "us-east-1"))
            .enablePathStyleAccess()
            .withClientConfiguration(new ClientConfiguration().withMaxErrorRetry(0))
            .withCredentials(
                new AWSStaticCredentialsProvider(
                    new BasicAWSCredentials(S3Server.ACCESS_KEY, S3Server.SECRET_KEY)))
            .build();
  }

  @AfterEach
  void stop() {
    client.shutdown();
    server.close();
  }

  @Test
  void countsEachOperationUnderItsOwnName() {
    client.putObject(BUCKET, "a/b", "text");
    client.getObjectMetadata(BUCKET, "a/b");
    assertThat(client.getObjectAsString(BUCKET, "a/b")).isEqualTo("text");
    client.listObjects(BUCKET, "a/");
    client.listObjectsV2(BUCKET, "a/");
    client.deleteObject(BUCKET, "a/b");
    uploadInParts("c");
    client.deleteObjects(new DeleteObjectsRequest(BUCKET).withKeys("c"));

    assertThat(server.counts())
        .containsOnlyKeys(
            "PutObject",
            "HeadObject",
            "GetObject",
            "ListObjects",
            "ListObjectsV2",
            "DeleteObject",
            "CreateMultipartUpload",
            "UploadPart",
            "CompleteMultipartUpload",
            "DeleteObjects")
        .allSatisfy((operation, count) -> assertThat(count).isOne());
  }

  @Test
  void refusesMatchingAttemptsAndCountsThem() {
    server.inject(on(PUT_OBJECT).at("^hot/").refuseAttempts(1, Refusal.SLOW_DOWN));

    client.putObject(BUCKET, "cold/a", "text");
    assertThatThrownBy(() -> client.putObject(BUCKET, "hot/a", "text"))
        .hasMessageContainingAll("503", "SlowDown");
    client.putObject(BUCKET, "hot/a", "text");
    server.heal();
    client.putObject(BUCKET, "hot/b", "text");

    assertThat(server.counts()).isEqualTo(Map.of("PutObject", 4L));
  }

  @Test
  void holdsADownloadForItsDelayAndItsSize() {
    client.putObject(BUCKET, "a", "x".repeat(200_000));
    server.inject(on(GET_OBJECT).delayMs(100).megabytesPerSecond(1));

    long startNanos = System.nanoTime();
    client.getObjectAsString(BUCKET, "a");

    assertThat(Duration.ofNanos(System.nanoTime() - startNanos).toMillis())
        .isGreaterThanOrEqualTo(300);
  }

  private void uploadInParts(String key) {
    String id =
        client
            .initiateMultipartUpload(new InitiateMultipartUploadRequest(BUCKET, key))
            .getUploadId();
    UploadPartRequest part =
        new UploadPartRequest()
            .withBucketName(BUCKET)
            .withKey(key)
            .withUploadId(id)
            .withPartNumber(1)
            .withPartSize(3)
            .withInputStream(new ByteArrayInputStream(new byte[3]));
    List<PartETag> parts = new ArrayList<>(List.of(client.uploadPart(part).getPartETag()));
    client.completeMultipartUpload(new CompleteMultipartUploadRequest(BUCKET, key, id, parts));
  }
}
