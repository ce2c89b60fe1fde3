-- The tables from which commit 525f6a4 wrote the other files here. commands.txt says how.
CREATE TABLE customers AS SELECT i AS id, ['north', 'south', 'east'][1 + i % 3] AS region,
  CASE WHEN i % 25 = 0 THEN -999 ELSE 2000 + i * i % 6007 END AS credit
FROM range(1, 504) AS r(i);
CREATE TABLE orders AS SELECT i AS id, i * 37 % 601 AS customer_id,
  CAST(20 + i * i % 9973 / 97 AS DECIMAL(10, 2)) AS amount,
  CASE WHEN i % 20 = 0 THEN 'N/A' ELSE ['copper', 'linen', 'walnut'][1 + i % 3] END AS material,
  TIMESTAMP '2026-03-01' + to_minutes(i * 24) AS loaded_at
FROM range(2400) AS r(i) WHERE i // 60 <> 30;
CREATE VIEW sales AS SELECT id, material FROM orders;
CREATE TABLE copy AS FROM customers WHERE id > 2;
CREATE TABLE staged AS SELECT id + 5000 AS id, customer_id, amount, NULL::TEXT AS material,
  loaded_at + INTERVAL 40 DAY AS loaded_at
FROM orders WHERE id < 60;
