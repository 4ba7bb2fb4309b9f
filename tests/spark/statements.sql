-- Statements that Spark and the `databricks` dialect must answer alike, one a line, in one session.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 'a', 1.50, array(1, 2), named_struct('x', 1, 'y', 'p')), (2, 'b', NULL, array(), named_struct('x', NULL, 'y', 'q')), (3, NULL, 2.25, NULL, NULL), (4, 'a', 4.00, array(3, NULL), named_struct('x', 0, 'y', 'r')) AS v(id, k, n, a, s)
CREATE OR REPLACE TEMPORARY VIEW u (label, id) AS VALUES ('one', 1), ('two', 2), ('five', 5)
-- Literals and names
SELECT 1L, 1S, 1Y, 1D, 1.5F, 1.5BD, 1e2, 0.05, -2147483648, 2147483648, 12345678901234567890, .5, 5., 0.0000001
SELECT "x", 'a' 'b', 'it''s', length('a\nb'), r'\d', '\u00e9\101\q\%', x'41', 'a_' LIKE 'a\_', `a b` FROM VALUES (1) t(`a b`)
SELECT 1 /* a /* nested */ comment */ AS end , 2 date, 3 AS `select`
SELECT INTERVAL 1 DAY 2 HOURS, INTERVAL '1-2' YEAR TO MONTH, INTERVAL -1 DAY, INTERVAL '3 weeks', INTERVAL '25:01' HOUR TO MINUTE, - INTERVAL 1.5 SECOND
SELECT DATE'2020-1-1', TIMESTAMP '2024-01-01 00:00:00+02:00', TIMESTAMP_NTZ'2020-01-01', NULL, typeof(NULL), typeof(array()), typeof(1.10 * 2.5)
SELECT 2 ^ 3, 1 << 33, 7 DIV 2, 1 <=> NULL, !true, ~1, 1 + 2 * 3 || 'x', 1 | 2 & 3, -1 - -1, 1 != 2, 1 == 1, 127::tinyint + 1, 1.00 / 3
SELECT 1 IN (1, 2), 1 NOT IN (2, NULL), 1 BETWEEN 0 AND 2, 'a' NOT LIKE 'b', 'a' ILIKE 'A', 'a' RLIKE 'b', 'a' LIKE ANY ('a', 'b'), 'a' NOT LIKE ALL ('a'), true IS NOT FALSE, true IS UNKNOWN, 1 IS DISTINCT FROM 2
SELECT CASE id WHEN 1 THEN 2 ELSE 3.5 END, CASE WHEN n > 2 THEN 'x' END, CAST(id AS STRING), int(n), t.k, upper(t.k), ID FROM t
SELECT count(*), count(DISTINCT k), count(DISTINCT id, k), sum(id) FILTER (WHERE n > 2), avg(n), sum(n), max(s), min(s), max(a), collect_list(k), count_if(n > 9) FROM t
SELECT extract(second FROM TIMESTAMP'2024-01-07 00:00:01.5'), extract(dow FROM DATE'2024-01-07'), extract(day FROM INTERVAL 36 HOURS + INTERVAL 0 DAYS) AS d, trim(BOTH 'x' FROM 'xax'), position('b' IN 'abc'), substring('hello' FROM 2 FOR 2)
SELECT DATE'2024-01-31' + INTERVAL 1 MONTH, DATE'2024-03-01' - DATE'2024-02-01', TIMESTAMP'2024-01-01' - INTERVAL 1 HOUR, datediff(MONTH, DATE'2024-01-31', DATE'2024-02-01'), dateadd(DAY, 1, DATE'2024-01-31')
SELECT sequence(DATE'2024-01-31', DATE'2024-04-30', INTERVAL 1 MONTH), sequence(DATE'2024-01-03', DATE'2024-01-01'), sequence(TIMESTAMP'2024-01-01', TIMESTAMP'2024-01-02', INTERVAL 12 HOURS)
SELECT (1, 'a') = (1, 'a') AS x, (id, k) IN ((1, 'a'), (2, 'b')) AS y, array(1, NULL) < array(1, 0) AS z FROM t WHERE k IS NOT NULL
SELECT id, id / 2, id % 3, n * n, n / 3, -n, round(n, 1), id * 1.5, n + id, n > 2, id = '2', concat(k, id), year(date_add(DATE'2023-12-30', id)), substr(k, 1), length(k) FROM t
SELECT CAST(12345678901234.56 AS DECIMAL(18,2)) * n * (1 - n) AS x, n + CAST(id AS DECIMAL(20,0)) AS y FROM t
SELECT rand(7), rand(7) BETWEEN 0 AND 1 AS b
-- Nested values
SELECT s.x, t.s.y, s['y'] AS q, get(a, 0), size(a), struct(*) AS r, to_json(struct(id, s)) FROM t
SELECT s.* FROM t
SELECT t.s.* FROM t
SELECT r.x, r[0].y, m.a, m['b'] FROM (SELECT array(s, s) r, map('a', id) m FROM t)
SELECT transform(a, (x, i) -> x * id + i) AS p, filter(a, x -> x > 1) AS q, aggregate(a, 0, (acc, x) -> acc + nvl(x, id), acc -> acc * 2) AS r, exists(a, x -> x > 2) AS e, transform(array(s), x -> struct(x.y, id)) AS n FROM t
SELECT transform(a, x -> transform(a, y -> x * 10 + y)) AS p, map_filter(map('a', id, 'b', 2), (k, v) -> v > 1) AS m, zip_with(a, array(1), (x, y) -> x + y) AS z FROM t
SELECT parse_json('{"a":{"b":[1,"x"]}}'):a.b[1], parse_json('{"a":1}'):a::int
SELECT CAST(s AS STRUCT<p: STRING, q: STRING>) AS c, CAST(a AS ARRAY<DOUBLE>) AS d, CAST(map(k, a) AS STRING) AS e FROM t WHERE k IS NOT NULL
-- Order
SELECT k FROM t ORDER BY k
SELECT k, id FROM t ORDER BY 1 DESC, id DESC
SELECT s FROM t ORDER BY s
SELECT -id AS id FROM t ORDER BY id + 1 LIMIT 2 OFFSET 1
SELECT k, n FROM t ORDER BY ALL
SELECT k, sum(id) AS total FROM t GROUP BY k HAVING total > 2 ORDER BY count(*), total
SELECT DISTINCT upper(k) FROM t ORDER BY upper(k) NULLS LAST
SELECT id FROM t SORT BY id
SELECT id + 1 AS next, next * 2 AS twice FROM t ORDER BY twice
-- Groups and windows
SELECT k, count(*), grouping(k), grouping_id() AS g FROM t GROUP BY k WITH ROLLUP
SELECT k, id > 1 AS b, sum(n) FROM t GROUP BY CUBE (k, id > 1)
SELECT k, id, count(*) FROM t GROUP BY GROUPING SETS ((k, id), k, ())
SELECT upper(k), 1, max(id) + 1 FROM t GROUP BY ALL
SELECT upper(k) AS c, avg(id), median(n), percentile_cont(0.25) WITHIN GROUP (ORDER BY id) AS p, listagg(id, '-') WITHIN GROUP (ORDER BY id DESC) AS l FROM t GROUP BY c
SELECT sum(id), avg(n), count_if(id > 0), collect_set(k), max_by(k, id), array_agg(k), first(k) FROM t WHERE id < 0
SELECT max_by(n, k || id) AS m, sum(INTERVAL 1 DAY * id) AS s, avg(INTERVAL 1 MONTH * id) AS a, approx_count_distinct(k), min(INTERVAL 1 DAY) FROM t
SELECT approx_count_distinct(id % 300) AS a, approx_count_distinct(id) AS b, percentile_approx(id % 7, 0.5) AS p FROM range(20000)
SELECT id, row_number() OVER (ORDER BY k, id), rank() OVER (ORDER BY k DESC), sum(n) OVER (PARTITION BY k), avg(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), lag(k) OVER (ORDER BY id), lead(n, 1, 0) OVER (ORDER BY id) AS l FROM t
SELECT id, last(n, true) OVER w AS a, first_value(k) IGNORE NULLS OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS b, lag(n) IGNORE NULLS OVER w AS c, collect_list(k) OVER w AS d, count(*) OVER () AS e FROM t WINDOW w AS (ORDER BY id)
SELECT d, count(*) OVER (ORDER BY d RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) AS c, sum(id) OVER (ORDER BY id RANGE 1 PRECEDING) AS s FROM (SELECT id, DATE'2024-01-01' + id AS d FROM t)
SELECT k, sum(sum(id)) OVER () AS s FROM t GROUP BY k
SELECT id FROM t QUALIFY row_number() OVER (PARTITION BY k ORDER BY id DESC) = 1
SELECT window.start, count(*) FROM (SELECT timestamp_seconds(id * 200) ts FROM t) GROUP BY window(ts, '5 minutes')
-- Relations
SELECT * FROM VALUES (1, 'a'), (2.5, NULL)
VALUES 1, 2
SELECT * FROM range(2), range(1, 6, 2) r(x)
SELECT * EXCEPT (a, s) FROM t
SELECT * FROM u JOIN (SELECT k, id FROM t) USING (id)
SELECT * FROM u NATURAL FULL JOIN (SELECT k, id FROM t)
SELECT t.id, u.* FROM t LEFT JOIN u ON t.id = u.id AND label LIKE 'o%'
SELECT id FROM t LEFT SEMI JOIN u ON t.id = u.id
SELECT id FROM t LEFT ANTI JOIN u USING (id)
SELECT id, (SELECT max(label) FROM u WHERE u.id = t.id) AS l, EXISTS (SELECT 1 FROM u WHERE u.id = t.id + 1) AS e FROM t WHERE id NOT IN (SELECT id + 1 FROM u)
SELECT id FROM t WHERE (id, k) IN (SELECT id, 'a' FROM u)
SELECT t.id, x FROM t, LATERAL (SELECT id * 2 AS x)
SELECT 1 AS x UNION ALL SELECT '2' UNION ALL SELECT 2.5F
SELECT id FROM t MINUS SELECT id FROM u ORDER BY id DESC
(SELECT k FROM t ORDER BY id LIMIT 2) INTERSECT ALL (SELECT k FROM t)
WITH a(x) AS (SELECT id FROM t), b AS (SELECT x + 0.5 AS y FROM a UNION SELECT x FROM a) SELECT * FROM b
WITH c AS (SELECT upper(k) p, lower(k) q, id FROM t) SELECT l.p, r.q FROM c l JOIN c r ON l.id = r.id + 1
SELECT * FROM (SELECT max(upper(k)) a FROM t), (SELECT max(lower(k)) b FROM t)
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 4) SELECT sum(n) FROM r
SELECT count(*) FROM t TABLESAMPLE (2 ROWS)
SELECT * FROM (SELECT k, id > 1 AS b, n FROM t) PIVOT (sum(n) FOR k IN ('a', 'b' AS bee, 'z'))
SELECT * FROM (SELECT k, id % 2 AS b, n FROM t) PIVOT (count(*) AS c, max(n) FOR k IN ('a', 'b'))
SELECT * FROM (SELECT k, id, n FROM t) UNPIVOT (v FOR name IN (id, n AS amount))
FROM t |> WHERE id > 1 |> EXTEND id * 2 AS d |> DROP a, s |> SET n = 0 |> ORDER BY d DESC |> LIMIT 2
FROM t |> JOIN u ON t.id = u.id |> AGGREGATE count(*) AS c GROUP BY label |> SELECT c, label
SELECT IDENTIFIER('t.' || 'id'), IDENTIFIER('upper')(k) FROM IDENTIFIER('t')
-- Generators
SELECT id, explode(a) FROM t
SELECT id, posexplode_outer(a) AS (p, v) FROM t ORDER BY id, p DESC
SELECT explode(map('a', id)) FROM t ORDER BY value
SELECT explode(collect_list(id)) AS x FROM t
SELECT explode(array(1, 2)) AS x, explode(array('a', 'b')) AS y
SELECT t.id, e.c, d FROM t LATERAL VIEW explode(a) e AS c LATERAL VIEW OUTER explode(array(c, 9)) f AS d WHERE e.c > 1
SELECT * FROM u LATERAL VIEW inline(array(struct(id AS p, 2 AS q))) e
SELECT e.a FROM t LATERAL VIEW explode(a) e AS a
SELECT label, c FROM t JOIN u USING (id) LATERAL VIEW OUTER explode(a) AS c
SELECT id, e.* FROM t, LATERAL posexplode(a) e
SELECT * FROM explode(array(10, 20))
SELECT id, stack(2, 'id', id, 'one', 1) AS (name, v) FROM u
SELECT b.* FROM VALUES ('{"a":1,"b":"x"}') v(j) LATERAL VIEW json_tuple(j, 'a', 'b') b AS p, q
-- Variables, functions and settings
DECLARE VARIABLE low INT DEFAULT 2
DECLARE OR REPLACE id = 'variable'
SET VAR low = low + (SELECT min(id) FROM t)
SELECT id, session.id AS v, low FROM t WHERE id >= low
SELECT id
EXECUTE IMMEDIATE 'CREATE TEMP VIEW four AS SELECT 3 + 1 AS x'
DROP TEMPORARY VARIABLE id
CREATE TEMPORARY FUNCTION area(id DOUBLE, h INT DEFAULT 2) RETURNS DECIMAL(6,1) RETURN id * h
CREATE TEMPORARY FUNCTION label_of(x INT) RETURNS STRING RETURN SELECT max(label) FROM u WHERE id = x
CREATE TEMPORARY FUNCTION above(x INT) RETURNS TABLE (i BIGINT) RETURN SELECT id FROM t WHERE id > x
SELECT area(n, id) AS a, area(h => 3, id => 1) AS b, area(1) AS c, label_of(id) AS l FROM t
SELECT * FROM above(2)
DESCRIBE QUERY SELECT * FROM t
DESCRIBE u
SHOW COLUMNS IN u
SET my.setting = some text
SET my.setting
SET TIME ZONE 'Asia/Kolkata'
SELECT current_timezone(), timestamp_seconds(0), hour(TIMESTAMP'2024-01-01 00:00:00Z') AS h, CAST(timestamp_seconds(-3600) AS DATE) AS d
SET spark.sql.session.timeZone = -08:00
SELECT timestamp_seconds(0), date_format(timestamp_seconds(0), 'XXX')
SET TIME ZONE 'UTC'
-- Errors
SELECT * FROM missing
SELECT missing FROM t
SELECT t.missing FROM t
SELECT s.missing FROM t
SELECT missing(1)
SELECT id FROM t, u
SELECT id AS other FROM t WHERE other = 1
SELECT k, id FROM t GROUP BY k
SELECT max(sum(id)) FROM t
SELECT id FROM t WHERE sum(id) > 1
SELECT id FROM t WHERE id
SELECT id FROM t ORDER BY 2
SELECT id FROM t LIMIT -1
SELECT (SELECT id FROM t)
SELECT id FROM t UNION SELECT id, k FROM t
SELECT id FROM t UNION SELECT true
SELECT * FROM VALUES (1), ('a')
SELECT rank() FROM t
SELECT upper(explode(a)) FROM t
SELECT upper()
SELECT 1,
SELECT 'a
SELECT 1 +
SELEC 1
SELECT CAST(1 AS TEXT)
SELECT DATE'2023-02-29'
SELECT :missing
SELECT id / (id - 1) FROM t
SELECT 2147483647 + id FROM t
SELECT sum(9223372036854775807L) FROM t
SELECT CAST(k AS INT) FROM t
SELECT a[2] FROM t
SELECT if(id = 1, 0, 1 / (id - 1)) AS x, CASE WHEN false THEN 1 / 0 END AS y, try_divide(1, id - 1) AS z FROM t
SELECT raise_error('no')
SELECT assert_true(id < 3) FROM t
SELECT id FROM (SELECT * FROM t JOIN u ON t.id = u.id)
WITH c AS (SELECT 1 AS x, 2 AS x) SELECT c.x FROM c
SELECT t FROM t
SELECT DISTINCT k FROM t ORDER BY id
-- Everyday expressions
SELECT regexp_replace('a b-c.d', '[^\\w-.]', '_') AS a, regexp_replace('John Smith', '(\\w+) (\\w+)', '$2, $1') AS b, split('a|b', '\\|') AS c, format_number(0.256, '#.#%') AS d, to_char(0, '999') AS e, format_string('%05d|%.2f', 42, 1.005D) AS f
SELECT to_date('05-JAN-24', 'dd-MMM-yy') AS a, to_timestamp('20240105130203', 'yyyyMMddHHmmss') AS b, try_to_timestamp('20240105130203123', 'yyyyMMddHHmmssSSS') AS c, to_timestamp('2024-01-05 10:00:00 +0530', 'yyyy-MM-dd HH:mm:ss Z') AS d
SELECT CAST(1.5 AS DECIMAL(38,10)) * CAST(2.5 AS DECIMAL(38,10)) AS a, CAST(1 AS DECIMAL(38,18)) / 3 AS b, '6' * 2 AS c, 1 IN ('1', 2) AS d, DATE'2024-01-01' - NULL AS e, '2024-01-01' + INTERVAL 1 DAY AS f
SELECT regexp_replace('a😀b😀c', '.', 'x', 3) AS a, regexp_replace('a😀b😀c', '(.)', '<$1>', 3) AS b, regexp_replace('a😀b😀c', 'c*', '-', 3) AS c, regexp_replace('a😀b😀c', '[^a]', '$0', 3) AS d
SELECT regexp_replace('a😀b😀c', '.', 'x', 4) AS a, regexp_replace('a😀b😀c', 'b', 'x', 7) AS b, regexp_count('a😀b', '') AS c, regexp_extract_all('a😀b', 'x*', 0) AS d, split('a😀b', 'x*') AS e, split('a😀b', '') AS f
-- Calls whose types Spark treats in a way of their own.
SELECT transform(NULL, x -> x) AS x
SELECT map_filter(NULL, (x, y) -> true) AS x
SELECT element_at(NULL, 12) AS x
SELECT array_except(array(1.5), array(2L)) AS x
SELECT array_union(array(1F), array(2)) AS x
SELECT array_remove(array(2L), NULL) AS x
SELECT overlay('abc', x'61', 1) AS x
SELECT substr(x'00', 2L, 0) AS x, lpad(NULL, 2, x'0102030405') AS y
SELECT unix_timestamp(TIMESTAMP_NTZ'2024-01-02 03:00:00') AS x
SELECT regr_r2(a, b) AS x FROM VALUES (1D, 1D), (1D, 1D) t(a, b)
SELECT regexp_replace('a😀b', '', '-') AS x, regexp_replace('a😀b', 'x*', '<$0>', 3) AS y
SELECT ceiling(0.0, -2147483648) AS a, floor(if(false, 2.5, NULL), -2147483647) AS b, round(2.5, -40) AS c, ceil(2.5, 2147483647) AS d
SELECT round(2.5, -2147483648) AS x
SELECT 'x' + CAST(NULL AS FLOAT) AS x FROM VALUES (1)
SELECT s * CAST(NULL AS INT) AS x FROM VALUES ('x') v(s)
SELECT id * id + NULL AS x, NULL + 1 / (id - id + 1) AS y FROM t
-- Sums that cancel, so that every bit shows.
SELECT covar_samp(a, b), covar_pop(a, b), corr(a, b), regr_sxy(a, b), regr_slope(a, b), regr_intercept(a, b), regr_r2(a, b) FROM VALUES (0.1D, 1000.5D), (0.2D, 1D), (NULL, 1D), (0.3D, 1000.5D) v(a, b)
SELECT var_samp(a), stddev_pop(a), regr_sxx(b, a), regr_syy(a, b), skewness(b), kurtosis(a) FROM (SELECT 1e9 + id / 10 AS a, id / 10 AS b FROM t)
SELECT id, var_pop(n), stddev(n), corr(n, id), covar_pop(n, id), skewness(n), regr_slope(n, id) FROM t GROUP BY id
SELECT stddev(a), regr_syy(a, 1), corr(a, a) FROM VALUES (2.5D), (1e-4), (1e300) v(a)
SELECT corr(id, 1) FROM t
-- Offsets and frames
SELECT lead(id, 1 + 1) OVER w AS b, lag(id, -1) OVER w AS c, lead(id, 1, 2.7) OVER w AS d, lag(id, 2, '7') OVER w AS e FROM t WINDOW w AS (ORDER BY id)
SELECT lead(id, CAST(NULL AS INT)) OVER (ORDER BY id) AS x FROM t
SELECT lag(id, NULL) OVER (ORDER BY id) AS x FROM t
SELECT first(id, CAST(NULL AS BOOLEAN)) FROM t
SELECT lead(id, 1L) OVER (ORDER BY id) AS x FROM t
SELECT lag(id, 1L) OVER (ORDER BY id) AS x FROM t
SELECT lead(id, id) OVER (ORDER BY id) AS x FROM t
SELECT lead(id, 1, true) OVER (ORDER BY id) AS x FROM t
SELECT rank() OVER (ORDER BY id ROWS 1 PRECEDING) AS x FROM t
SELECT row_number() OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS x, count(*) OVER (ORDER BY n RANGE 0.746 PRECEDING) AS y FROM t
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) AS x FROM t
SELECT sum(id) OVER (ORDER BY id ROWS 1.5 PRECEDING) AS x FROM t
SELECT sum(id) OVER (RANGE UNBOUNDED PRECEDING) AS x FROM t
-- Where DuckDB would answer otherwise, or at all.
SELECT k, count(*) FROM t WHERE id < 0 GROUP BY ROLLUP (k)
SELECT k, count(*) AS c FROM t GROUP BY CUBE (k) HAVING c > 1
SELECT collect_list(k) RESPECT NULLS, collect_list(k) IGNORE NULLS AS b, size(collect_set(k) RESPECT NULLS) AS c FROM t
SELECT * FROM (SELECT k, id % 2 AS odd, id FROM t) PIVOT (coalesce(sum(id), 0) FOR k IN ('a', 'b'))
SELECT * FROM (SELECT k, id % 2 AS odd, id FROM t) PIVOT (count(*) AS c, max(string(id)) AS m FOR k IN ('a', 'b'))
SELECT * FROM VALUES ('a', NULL), ('a', 'x') v(k, s) PIVOT (first(s) FOR k IN ('a'))
SELECT 16777217 IN (SELECT 16777216F) AS x, 0.1 IN (SELECT 0.1F) AS y, 2.0 IN (SELECT id FROM t) AS z
SELECT (16777217, 1) IN (SELECT 16777216F, 1) AS x, (16777216, 'a') IN (SELECT 16777216F, 'a') AS y
SELECT * FROM VALUES struct(1, 2), struct(3, 4)
SELECT r'a''b' AS a, get_json_object('{"a":null,"a":1}', '$.a') AS b, get_json_object('{"a":{},"a":{"b":[1]}}', '$.a.b[*]') AS c, json_tuple('{"a":2,"a":1,"a":null}', 'a') AS d
SELECT variant_get(parse_json(concat('{"b":', id, ',"a":{"d":1.50,"c":"x"}}')), '$.a') AS a FROM t
SELECT true IN (SELECT 1) AS x
SELECT id, k FROM t GROUP BY (id, k)
SELECT count(t.*) FROM t
SELECT coalesce(id k) FROM t
SELECT (id AS x) FROM t
SELECT id FROM t ORDER BY -1
SELECT * FROM u AS x(a)
WITH c(a) AS (SELECT 1, 2) SELECT * FROM c
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM r WHERE n < 3) SELECT * FROM r
-- Keys of unlike types, in joins and in subqueries that use outer columns
CREATE TEMP VIEW whole AS SELECT * FROM VALUES (16777217, 'a'), (1, 'b'), (NULL, 'c') v(k, x)
CREATE TEMP VIEW floats AS SELECT * FROM VALUES (16777216F, 'd'), (1F, 'e'), (0.1F, 'f') v(k, y)
CREATE TEMP VIEW digits AS SELECT * FROM VALUES ('1', 'g'), ('01', 'h'), ('7', 'i') v(k, w)
SELECT * FROM whole NATURAL JOIN floats
SELECT * FROM (SELECT * FROM whole) RIGHT JOIN floats f USING (K)
SELECT * FROM whole LEFT ANTI JOIN floats USING (k)
SELECT k, whole.k AS a, digits.k AS b FROM whole JOIN digits USING (k) LEFT JOIN floats USING (k)
SELECT * FROM whole JOIN (SELECT true AS k) USING (k)
SELECT x FROM whole WHERE k NOT IN (SELECT k FROM floats WHERE y > x)
SELECT y FROM floats WHERE k IN (SELECT k FROM whole WHERE y > x)
SELECT x FROM whole WHERE array(k) IN (SELECT array(k) FROM floats)
SELECT x FROM whole WHERE (k, x) IN (SELECT k, 'b' FROM digits)
SELECT x FROM whole WHERE k IN (SELECT k FROM digits WHERE w > x)
SELECT w FROM digits WHERE k IN (SELECT k FROM whole)
SELECT DATE'2020-01-01' IN (SELECT string('2020-1-1')) AS a, '2020-01-01 05:00' IN (SELECT DATE'2020-01-01') AS b
SELECT x, v FROM whole, LATERAL (SELECT k AS v UNION ALL SELECT '7')
SELECT x, (SELECT max(v) FROM (SELECT k AS v FROM floats WHERE y > x UNION ALL SELECT 16777217)) AS m FROM whole
