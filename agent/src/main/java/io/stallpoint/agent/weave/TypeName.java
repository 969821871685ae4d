package io.stallpoint.agent.weave;

/** The type that a hook names: one class, or with a leading {@code *} all with that suffix. */
final class TypeName {
  final boolean isSuffix;

  /** In the JVM's form, without the star. */
  final String text;

  TypeName(String declared) {
    isSuffix = declared.startsWith("*");
    text = declared.substring(isSuffix ? 1 : 0).replace('.', '/');
  }

  boolean matches(String name) {
    return isSuffix ? name.endsWith(text) : name.equals(text);
  }

  /** This type's name in a library that was relocated under {@code prefix}. */
  String under(String prefix) {
    return isSuffix ? prefix + text : text;
  }

  static String simple(String name) {
    return name.substring(name.lastIndexOf('/') + 1);
  }
}
