package com.acme;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A process of its own, which writes up to 1,000 orders a second evenly to Kafka's partitions. */
public final class Shop {
  static final String TOPIC = "orders";

  private static final int ORDERS_AT_ONCE = 100;
  private static final int PAUSE_MS = 100;
  private static final int BACKLOG = 10_000;

  private Shop() {}

  /** Takes the broker's address, and a file to create once the topic has a backlog. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // Orders that are lost show as a lag that is missing.
  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("batch.size", 8192);
    settings.put("enable.idempotence", false);
    String note = String.join("", Collections.nCopies(1000, "x"));
    try (Producer<String, String> producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      int partitions = producer.partitionsFor(TOPIC).size();
      for (int order = 0; ; order++) {
        producer.send(
            new ProducerRecord<>(TOPIC, order % partitions, "", order % 251 + "," + note));
        if (order == BACKLOG) {
          producer.flush();
          Files.createFile(Paths.get(arguments[1]));
        } else if (order > BACKLOG && order % ORDERS_AT_ONCE == 0) {
          Thread.sleep(PAUSE_MS);
        }
      }
    }
  }
}
