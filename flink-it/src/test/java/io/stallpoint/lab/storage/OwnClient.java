package io.stallpoint.lab.storage;

import com.amazonaws.ClientConfiguration;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.BasicAWSCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.metrics.AwsSdkMetrics;
import com.amazonaws.services.s3.AmazonS3;
import com.amazonaws.services.s3.AmazonS3ClientBuilder;
import com.amazonaws.services.s3.model.ObjectMetadata;
import com.amazonaws.services.s3.transfer.TransferManager;
import com.amazonaws.services.s3.transfer.TransferManagerBuilder;
import io.stallpoint.lab.s3.S3Server;
import java.io.ByteArrayInputStream;

/** A job's own use of the SDK: an upload on another thread, and a delete. It cleans up after it. */
public final class OwnClient {
  static final int BYTES = 3000;

  private OwnClient() {}

  public static void run(String endpoint) throws InterruptedException {
    AmazonS3 s3 =
        AmazonS3ClientBuilder.standard()
            .withEndpointConfiguration(new EndpointConfiguration(endpoint, "us-east-1"))
            .withPathStyleAccessEnabled(true)
            .withCredentials(
                new AWSStaticCredentialsProvider(
                    new BasicAWSCredentials(S3Server.ACCESS_KEY, S3Server.SECRET_KEY)))
            .withClientConfiguration(new ClientConfiguration().withReaper(false))
            .build();
    TransferManager transfers = TransferManagerBuilder.standard().withS3Client(s3).build();
    ObjectMetadata metadata = new ObjectMetadata();
    metadata.setContentLength(BYTES);
    transfers
        .upload(S3Server.BUCKET, "own", new ByteArrayInputStream(new byte[BYTES]), metadata)
        .waitForCompletion();
    s3.deleteObject(S3Server.BUCKET, "own");
    transfers.shutdownNow();
    AwsSdkMetrics.unregisterMetricAdminMBean();
  }
}
