package io.stallpoint.agent.weave;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import net.bytebuddy.jar.asm.Type;
import org.apache.flink.runtime.checkpoint.CheckpointIDCounter;
import org.apache.flink.runtime.checkpoint.PendingCheckpoint;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShapeTest {
  @ParameterizedTest
  @ValueSource(
      classes = {Host.class, PendingCheckpoint.class, CheckpointIDCounter.class, TimeUnit.class})
  void declaresWhatTheJvmFinds(Class<?> type) {
    List<String> expected = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      expected.add(field.getName() + Type.getDescriptor(field.getType()));
    }
    for (Method method : type.getDeclaredMethods()) {
      expected.add(method.getName() + Type.getMethodDescriptor(method));
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      expected.add("<init>" + Type.getConstructorDescriptor(constructor));
    }

    Shape shape =
        new Shape(ClassFiles.read(getClass().getClassLoader(), Type.getInternalName(type)));

    assertThat(shape.declarations)
        .filteredOn(found -> !found.name.equals("<clinit>"))
        .map(found -> found.name + found.descriptor)
        .containsExactlyInAnyOrderElementsOf(expected);
  }
}
