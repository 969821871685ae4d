package io.stallpoint.lab.catalogue;

import io.stallpoint.lab.s3.S3Server;

/** The SQL jobs. More options for the table in question go where {@code ${options}} stands. */
final class SqlScripts {
  private static final String ORDERS =
      """
      CREATE TEMPORARY TABLE orders (
        id BIGINT, customer INT, region INT, amount INT, note STRING, seen AS PROCTIME()
      ) WITH (
        'connector' = 'datagen', 'rows-per-second' = '400', 'fields.note.length' = '1000',
        'fields.customer.min' = '1', 'fields.customer.max' = '100',
        'fields.region.min' = '1', 'fields.region.max' = '8',
        'fields.amount.min' = '1', 'fields.amount.max' = '500');
      CREATE TEMPORARY VIEW distinct_orders AS SELECT * FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY seen) AS copy FROM orders
      ) WHERE copy = 1;
      """;

  private static final String FILL_SALES =
      "INSERT INTO sales SELECT id, amount, region FROM orders;\n";

  static final String TOTALS =
      ORDERS
          + """
          CREATE TABLE totals_by_customer_and_region (
            customer INT, region INT, total INT, PRIMARY KEY (customer, region) NOT ENFORCED
          ) WITH ('connector' = 'jdbc', 'url' = '${jdbc}', 'table-name' = 'totals' ${options});
          INSERT INTO totals_by_customer_and_region
          SELECT customer, region, SUM(amount) FROM orders WHERE note <> 'a-private-literal'
          GROUP BY customer, region;
          """;

  static final String LOOKUP =
      ORDERS
          + """
          CREATE TABLE customers (id INT, name STRING)
          WITH ('connector' = 'jdbc', 'url' = '${jdbc}', 'table-name' = 'customers' ${options});
          CREATE TABLE named (note STRING, name STRING) WITH ('connector' = 'blackhole');
          INSERT INTO named SELECT o.note, c.name FROM distinct_orders o
          JOIN customers FOR SYSTEM_TIME AS OF o.seen c ON c.id = o.customer;
          """;

  static final String FUNCTION =
      ORDERS
          + """
          CREATE FUNCTION risk_score AS 'com.acme.RiskScore';
          CREATE TABLE scored (id BIGINT, score INT) WITH ('connector' = 'blackhole');
          INSERT INTO scored SELECT id, risk_score(note) FROM distinct_orders;
          """;

  static final String PYTHON_FUNCTION = FUNCTION.replace("RiskScore", "PythonRiskScore");

  static final String PAIMON =
      ORDERS
          + """
          CREATE CATALOG lake WITH (
            'type' = 'paimon', 'warehouse' = 's3://lab/lake', 's3.endpoint' = '${s3}',
            's3.access-key' = '%s', 's3.secret-key' = '%s',
            's3.endpoint.region' = 'us-east-1', 's3.path.style.access' = 'true');
          CREATE TABLE lake.`default`.sales (
            id BIGINT, amount INT, region INT, PRIMARY KEY (id, region) NOT ENFORCED
          ) PARTITIONED BY (region) WITH ('bucket' = '2' ${options});
          """
              .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY)
          + FILL_SALES.replace("sales", "lake.`default`.sales");

  static final String ICEBERG =
      ORDERS
          + """
          CREATE CATALOG lake WITH (
            'type' = 'iceberg', 'catalog-impl' = 'org.apache.iceberg.jdbc.JdbcCatalog',
            'uri' = '${jdbc}', 'warehouse' = 's3://lab/lake',
            'io-impl' = 'org.apache.iceberg.aws.s3.S3FileIO', 's3.endpoint' = '${s3}',
            's3.access-key-id' = '%s', 's3.secret-access-key' = '%s',
            'client.region' = 'us-east-1', 's3.path-style-access' = 'true');
          CREATE DATABASE lake.shop;
          CREATE TABLE lake.shop.sales (id BIGINT, amount INT, region INT)
          PARTITIONED BY (region) WITH ('format-version' = '2' ${options});
          """
              .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY)
          + FILL_SALES.replace("sales", "lake.shop.sales");

  static final String COMPACTED_FILES =
      ORDERS
          + """
          CREATE TABLE sales (id BIGINT, amount INT, region INT) PARTITIONED BY (region) WITH (
            'connector' = 'filesystem', 'path' = 's3://lab/lake', 'format' = 'json',
            'auto-compaction' = 'true' ${options});
          """
          + FILL_SALES;

  static final String ASYNC_STATE =
      ORDERS
          + """
          SET 'table.exec.async-state.enabled' = 'true';
          CREATE TABLE totals (customer INT, total INT) WITH ('connector' = 'blackhole');
          INSERT INTO totals SELECT customer, SUM(amount) FROM orders GROUP BY customer;
          """;

  static final String TO_KAFKA =
      ORDERS
          + """
          CREATE TABLE sales (id BIGINT, amount INT, region INT) WITH (
            'connector' = 'kafka', 'topic' = 'sales', 'format' = 'json',
            'properties.bootstrap.servers' = '${kafka}',
            'properties.transaction.timeout.ms' = '600000',
            'sink.delivery-guarantee' = 'exactly-once',
            'sink.transactional-id-prefix' = 'sales' ${options});
          """
          + FILL_SALES;

  private SqlScripts() {}
}
