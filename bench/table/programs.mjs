// The programs of the suite `table`, with Lakelet's verbs and as the baseline: the same steps, each
// run at once as a CREATE OR REPLACE TABLE through DuckDB's Node client.
//
//     node programs.mjs lakelet|baseline PROGRAM FILE [OTHER]
//
// The last line printed is the answer, and the seconds that it took without starting up.

const [side, program, file, other] = process.argv.slice(2);
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
let start;

async function withLakelet() {
  const { SimpleDB } = await import("../../typescript/dist/index.js");
  start = performance.now();
  const sdb = new SimpleDB(program === "all-summaries" ? { memoryLimit: "1GB" } : {});
  const table = sdb.newTable();
  await table.loadData(file, { allText: program === "pipeline" });
  const byCity = { values: "temp", categories: "city" };
  if (program === "log") {
    await table.logTable();
    return [[await table.getNbRows()]];
  }
  if (program === "all-summaries") await table.summarize(byCity);
  if (program === "1brc") {
    await table.summarize({ ...byCity, summaries: ["min", "mean", "max"] });
    await table.logTable();
  }
  if (program === "pipeline") {
    await table.selectColumns(["time", "station", "station_name", "tas"]);
    await table.removeMissing({ columns: "tas" });
    await table.convert({ tas: "double", time: "date" });
    await table.addColumn("decade", "integer", "FLOOR(YEAR(time) / 10) * 10");
    await table.writeData(other);
    const categories = ["station", "station_name", "decade"];
    await table.summarize({ values: "tas", categories, summaries: "mean" });
  }
  const rows = await table.getData();
  await sdb.done();
  return rows.map((row) => Object.values(row));
}

async function withBaseline() {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  start = performance.now();
  const connection = await (await DuckDBInstance.create()).connect();
  const step = (sql) => connection.run(`CREATE OR REPLACE TABLE t AS ${sql}`);
  const objects = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS();

  await step(
    `FROM read_csv(${quoted(file)}, header = true, all_varchar = ${program === "pipeline"})`,
  );
  const summarize = (value, keys, list) =>
    step(`SELECT '${value}' AS value, ${keys}, ${list} FROM t GROUP BY ${keys} ORDER BY ${keys}`);
  if (program === "1brc") await summarize("temp", "city", "min(temp), avg(temp), max(temp)");
  if (program === "1brc" || program === "log") {
    console.table(await objects("FROM t LIMIT 10"));
    const [{ count }] = await objects("SELECT count(*) AS count FROM t");
    if (program === "log") return [[count]];
  }
  if (program === "all-summaries") {
    const list = `count(*), count(DISTINCT temp), count(*) - count(temp), min(temp), max(temp),
      avg(temp), median(temp), sum(temp), skewness(temp), stddev(temp), variance(temp)`;
    await summarize("temp", "city", list);
  }
  if (program === "pipeline") {
    await step("SELECT time, station, station_name, tas FROM t");
    await step("FROM t WHERE tas NOT IN ('undefined', 'NaN', 'null', 'NULL', '')");
    await step(
      "SELECT * REPLACE (replace(tas, ',', '')::DOUBLE AS tas, time::DATE AS time) FROM t",
    );
    await step("SELECT *, (FLOOR(YEAR(time) / 10) * 10)::INTEGER AS decade FROM t");
    await connection.run(`COPY t TO ${quoted(other)}`);
    await summarize("tas", "station, station_name, decade", "avg(tas)");
  }
  return (await objects("FROM t")).map((row) => Object.values(row));
}

const answer = await (side === "lakelet" ? withLakelet() : withBaseline());
const seconds = (performance.now() - start) / 1000;
const asNumber = (_, value) => (typeof value === "bigint" ? Number(value) : value);
console.log(JSON.stringify({ answer, seconds }, asNumber));
