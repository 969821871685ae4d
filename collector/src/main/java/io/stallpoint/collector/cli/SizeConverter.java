package io.stallpoint.collector.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size as Flink and Kubernetes spell them: 500MB, 2g, 1.5Gi. */
final class SizeConverter implements ITypeConverter<Long> {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,6}(?:\\.\\d{1,2})?) ?([mgt])(i?)b?");

  @Override
  public Long convert(String text) {
    Matcher matcher = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    double amount = matcher.matches() ? Double.parseDouble(matcher.group(1)) : 0;
    if (amount == 0) {
      throw new TypeConversionException("'" + text + "' is not a size such as 500MB or 2GB");
    }
    int base = matcher.group(3).isEmpty() ? 1000 : 1024;
    return Math.round(amount * Math.pow(base, "mgt".indexOf(matcher.group(2)) + 2));
  }
}
