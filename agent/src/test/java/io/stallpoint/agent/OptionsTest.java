package io.stallpoint.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @Test
  void theLocalCollectorIsTheDefaultUnlessThereIsASpool() {
    assertThat(Options.parse("").collector()).hasToString("http://127.0.0.1:7411");
    assertThat(Options.parse("spool=/data").collector()).isNull();
  }

  @Test
  void readsEveryOption() {
    Options options =
        Options.parse(
            "collector=https://my_host:8/base/,cluster=a=b, spool=/s,tokenFile=/t,"
                + "bufferKiB=64,messages=all,disable=x+y,disable=z,");
    assertThat(options.collector()).hasToString("https://my_host:8/base");
    assertThat(options.cluster()).isEqualTo("a=b");
    assertThat(options.spool()).hasToString("/s");
    assertThat(options.tokenFile()).hasToString("/t");
    assertThat(options.bufferBytes()).isEqualTo(65_536);
    assertThat(options.sendsAllMessages()).isTrue();
    assertThat(Options.parse("").sendsAllMessages()).isFalse();
    assertThat(options.disabled()).containsExactly("x", "y", "z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          colector=http://hunter2               | unknown option 'colector'
          http://host/?hunter2=1                | name=value pairs
          token=hunter2                         | unknown option 'token'
          cluster=                              | 'cluster' has no value
          messages=hunter2                      | one value: messages=all
          cluster=a,cluster=b                   | 'cluster' is given twice
          bufferKiB=8MB                         | a number from 16 to 262144
          bufferKiB=15                          | a number from 16 to 262144
          bufferKiB=8388608                     | a number from 16 to 262144
          collector=host:7411                   | must be a URL
          collector=ftp://host                  | must be a URL
          collector=http://host:99999           | must be a URL
          collector=http://host:7411;cluster=a  | must be a URL
          collector=http://me:hunter2@host      | use tokenFile
          """)
  void namesTheMistakeWithoutRepeatingAValue(String argument, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Options.parse(argument))
        .withMessageContaining(message)
        .withMessageNotContaining("hunter2");
  }
}
