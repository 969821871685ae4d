-- Owner: payments. It's not SET 'parallelism.default' = 'many';
/* SET 'parallelism.default' = 'few';
*/
set 'parallelism.default' = 'FAULT';
INSERT INTO notes VALUES ('SET rest.port = x');
SET 'parallelism.default'='4'; SET 'pipeline.name' = 'Bob''s -- job';
SET execution.checkpointing.interval=FAULT;
UPDATE accounts SET a.balance = 0;
