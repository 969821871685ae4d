package io.stallpoint.agent.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private final Secrets secrets =
      new Secrets(
          Map.of(
              "s3.access-key", "minio-user",
              "s3.secret.key", "sl/ash+plus",
              "fs.azure.account.key.acme.blob.core.windows.net", "azure-value",
              "fs.s3a.aws.credentials.provider", "com.acme.Provider"),
          Map.of("DB_PASSWORD", "from-the-env", "PWD", "/opt/flink"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          denied for minio-user                          | denied for ***
          sl/ash+plus or sl%2Fash%2Bplus                 | *** or ***
          azure-value, from-the-env                      | ***, ***
          s3a://id:se/cret@bucket/chk-7                  | s3a://***@bucket/chk-7
          https://ghp_abc@host/repo                      | https://***@host/repo
          GET https://host/key?X-Amz-Signature=abc12 403 | GET https://host/key?*** 403
          jdbc:sqlserver://db;user=me;password=pw;x=1    | jdbc:sqlserver://db;user=me;password=***;x=1
          WITH ('password' = 'two words', 'a' = 'b')     | WITH ('password' = ***, 'a' = 'b')
          {"sessionToken": "abc"}                        | {"sessionToken": ***}
          <SignatureProvided>abc=</SignatureProvided>    | <SignatureProvided>***</SignatureProvided>
          Authorization: Basic dXNlcjpwdw==              | Authorization: Basic ***
          key AKIAIOSFODNN7EXAMPLE is unknown            | key *** is unknown
          got wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY.  | got ***.
          """)
  void masksSecrets(String text, String clean) {
    assertThat(secrets.removeFrom(text)).isEqualTo(clean);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "com.acme.Provider failed in /opt/flink",
        "s3://lab/checkpoints/8f3c2a1b8f3c2a1b8f3c2a1b8f3c2a1b/chk-7/_metadata (Status Code: 403)",
        "commit da39a3ee5e6b4b0d3255bfef95601890afd80709",
        "Source: orders -> Tokenizer -> Sink: Basic statistics (3/4)#0",
        "http://127.0.0.1:9000/lab/a@b refused the connection",
      })
  void leavesEvidenceAlone(String text) {
    assertThat(secrets.removeFrom(text)).isEqualTo(text);
  }

  @Test
  void aSecretThatStraddlesTheCapLeavesNoHalf() {
    for (int padding = 980; padding < 1000; padding++) {
      String clean =
          secrets.removeFrom("x".repeat(padding) + " AKIAIOSFODNN7EXAMPLE" + " y".repeat(50));
      assertThat(clean).hasSize(1000).doesNotContain("AK");
    }
  }

  @Test
  void onlyListedSettingsKeepTheirValue() {
    Map<String, String> configuration =
        Map.of(
            "execution.checkpointing.interval", "70 s",
            "state.checkpoints.dir", "s3://id:se/cret@bucket/chk?sig=abc",
            "state.backend.custom.password", "pw",
            "presto.s3.max-connections", "50",
            "s3.entropy.key", "_entropy_",
            "s3.secret-key", "secret",
            "env.java.opts.all", "-Dpin=1234");
    assertThat(AllowList.filter(configuration, secrets))
        .containsOnly(
            entry("execution.checkpointing.interval", "70 s"),
            entry("state.checkpoints.dir", "s3://bucket/chk"),
            entry("state.backend.custom.password", ""),
            entry("presto.s3.max-connections", "50"),
            entry("s3.entropy.key", "_entropy_"),
            entry("s3.secret-key", ""),
            entry("env.java.opts.all", ""));
  }
}
