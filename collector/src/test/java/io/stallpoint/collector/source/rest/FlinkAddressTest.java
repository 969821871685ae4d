package io.stallpoint.collector.source.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkAddressTest {
  private static final String JOB = "98a1421e5778dec66625c9073e747013";

  @ParameterizedTest
  @CsvSource({
    "jm:8081, http://jm:8081,",
    "HTTPS://jm/flink//, https://jm/flink,",
    "http://[::1]:8081/index.html?x=1#/overview, http://[::1]:8081,",
    "http://jm:8081/#/task-manager/a@b/metrics, http://jm:8081,",
    "http://rm:8088/proxy/application_1_2/#/job/running/"
        + JOB
        + "/checkpoints, http://rm:8088/proxy/application_1_2, "
        + JOB,
    "http://jm/#/job/" + JOB + "/overview, http://jm, " + JOB,
    "http://jm/v1/jobs/" + JOB + "/checkpoints, http://jm, " + JOB,
    "http://ingress/jobs/orders/, http://ingress/jobs/orders,",
  })
  void aPastedAddressIsCutToTheApi(String text, URI base, @Nullable String job) {
    assertThat(FlinkAddress.parse(text)).isEqualTo(new FlinkAddress(base, job));
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://me:s3cret@jm", "me:s3cret@jm:8081", "http://me:s3cret/#?@jm"})
  void aPasswordIsRefusedAndNotRepeated(String text) {
    assertThatThrownBy(() -> FlinkAddress.parse(text))
        .hasMessageContaining("--password-file")
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "ftp://jm", "http://jm:99999", "http://j m"})
  void anythingElseIsRefused(String text) {
    assertThatThrownBy(() -> FlinkAddress.parse(text)).hasMessageContaining("not Flink's address");
  }
}
