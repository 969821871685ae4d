package com.acme;

import java.nio.charset.StandardCharsets;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.kafka.source.KafkaSource;

/** The orders that {@link Shop} writes to Kafka. Only a job that bundles the connector loads it. */
final class KafkaOrders extends AbstractDeserializationSchema<Order> {
  private static final long serialVersionUID = 1;

  static Source<Order, ?, ?> source(String broker) {
    return KafkaSource.<Order>builder()
        .setBootstrapServers(broker)
        .setTopics(Shop.TOPIC)
        .setValueOnlyDeserializer(new KafkaOrders())
        // A consumer learns its lag with each fetch, and this job is too slow for large ones.
        .setProperty("max.partition.fetch.bytes", "16384")
        .build();
  }

  @Override
  public Order deserialize(byte[] message) {
    String[] fields = new String(message, StandardCharsets.UTF_8).split(",", 2);
    return new Order(Integer.parseInt(fields[0]), fields[1]);
  }
}
