package io.stallpoint.wire.privacy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.List;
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
              "registry.basic-auth.user-info", "registry:pair",
              "metrics.reporter.otel.http-headers", "X-Key=header-value",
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
          Authorization: Basic dXNlcjpwdw==              | Authorization: ***
          sent Basic dXNlcjpwdw==                        | sent Basic ***
          key AKIAIOSFODNN7EXAMPLE is unknown            | key *** is unknown
          got wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY.  | got ***.
          jdbc:oracle:thin:scott/tiger@db:1521:books     | jdbc:oracle:thin:***@db:1521:books
          jdbc:oracle:oci:scott/"t i@ger"@//db/books x   | jdbc:oracle:oci:***@//db/books x
          Sink: jdbc:oracle:thin:scott/cut-o             | Sink: jdbc:oracle:thin:***
          mongodb://app:p@ss@word@db/books x@y           | mongodb://***@db/books x@y
          postgresql://app@server:pw@db/books            | postgresql://***@db/books
          Sink: mysql://app:cut-o                        | Sink: mysql://***
          {\\"password\\":\\"x y\\",\\"a\\":\\"b\\"}     | {\\"password\\":***,\\"a\\":\\"b\\"}
          {\\\\\\"password\\\\\\": \\\\\\"x\\\\\\"}      | {\\\\\\"password\\\\\\": ***}
          {"password":"x\\"y","a":"b"}                   | {"password":***,"a":"b"}
          ('password'  =  'it''s', 'a' = 'b')            | ('password'  =  ***, 'a' = 'b')
          ('password' = 'cut o                           | ('password' = ***
          Map(password -> x, user -> y)                  | Map(password -> ***, user -> y)
          {"db.pass" => "x"}                             | {"db.pass" => ***}
          run --password x --user y                      | run --password *** --user y
          run --db.secret-key 'x y' -token z             | run --db.secret-key *** -token ***
          {basic.auth.user.info=KEY:SECRET, a=b}         | {basic.auth.user.info=***, a=b}
          'avro-confluent.basic-auth.user-info' = 'K:S'  | 'avro-confluent.basic-auth.user-info' = ***
          {http-headers=X-Key: k, X-Other: o} a          | {http-headers=***} a
          'otel.http-headers' = 'X-Key: k', 'a' = 'b'    | 'otel.http-headers' = ***, 'a' = 'b'
          Authorization: ApiKey abc                      | Authorization: ***
          got registry:pair and X-Key=header-value       | got *** and ***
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
        "jdbc:oracle:thin:@//db:1521/books and http://[::1]:8081",
        "Source: kafka://broker:9092",
        "split-tokens -> first-pass -> reset-password mails -> user_info: Writer",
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

  @ParameterizedTest
  @ValueSource(strings = {"''", "\\\"", "\\", "@", "://a:", "--token", "password "})
  void aLongValueDoesNotOverflowTheStack(String piece) {
    for (String quote : List.of("'", "\"", "\\\"")) {
      assertThat(secrets.removeFrom("password=" + quote + "x" + piece.repeat(8000)))
          .startsWith("password=***");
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
