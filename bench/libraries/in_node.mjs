// The programs of the suite `libraries`, with Lakelet and with DuckDB's Node client.
//
//     node in_node.mjs lakelet|duckdb PROGRAM ARGUMENT
//
// It prints the answer, and the seconds that the work took without starting up.

const [side, program, argument] = process.argv.slice(2);
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
const valuesOf = (rows) => rows.map((row) => Object.values(row));
const ends = (rows) => [[rows.length], ...valuesOf([rows[0], rows.at(-1)])];

function madeUpRows() {
  return Array.from({ length: Number(argument) }, (_, id) => ({
    id,
    day: new Date(Date.UTC(2015, 0, id % 3650)),
    region: `region ${id % 12}`,
    amount: ((id * 7919) % 100000) / 100,
    code: `code-${(id * 104729) % 50000}`,
  }));
}

async function withLakelet() {
  const { SimpleDB } = await import("../../typescript/dist/index.js");
  const sdb = new SimpleDB();
  const table = sdb.newTable("t");
  return {
    query: (sql) => sdb.customQuery(sql, { returnDataFrom: "query" }),
    objects: async () => (await table.loadData(argument)).getData(),
    load: (rows) => table.loadArray(rows),
    async pipeline() {
      await table.loadData(argument);
      await table.removeMissing({ columns: "units" });
      await table.addColumn("sales", "double", "units * price");
      await table.filter("sales > 100");
      const options = { categories: "shop", summaries: "sum", noColumnValue: true };
      await table.summarize({ values: "sales", ...options });
      await table.sort({ sum: "desc" });
      return table.getData();
    },
  };
}

async function withDuckDb() {
  const { DuckDBInstance, DuckDBTimestampValue } = await import("@duckdb/node-api");
  const connection = await (await DuckDBInstance.create()).connect();
  const query = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJS();
  return {
    query,
    objects: () => query(`FROM ${quoted(argument)}`),
    async load(rows) {
      await query(
        "CREATE TABLE t (id DOUBLE, day TIMESTAMP, region TEXT, amount DOUBLE, code TEXT)",
      );
      const appender = await connection.createAppender("t");
      for (const { id, day, region, amount, code } of rows) {
        appender.appendDouble(id);
        appender.appendTimestamp(new DuckDBTimestampValue(BigInt(day.getTime()) * 1000n));
        appender.appendVarchar(region);
        appender.appendDouble(amount);
        appender.appendVarchar(code);
        appender.endRow();
      }
      appender.closeSync();
    },
    pipeline: () =>
      query(`SELECT shop, sum(units * price) AS sum FROM ${quoted(argument)}
        WHERE units IS NOT NULL AND units * price > 100 GROUP BY shop ORDER BY sum DESC`),
  };
}

// Each sets up, and gives the work to time.
const programs = {
  start: (engine) => async () => valuesOf(await engine.query("SELECT 41 + 1")),
  pipeline: (engine) => async () => valuesOf(await engine.pipeline()),
  async statements({ query }) {
    await query("CREATE TABLE t AS SELECT i, 'n' || i AS s FROM range(1000) n(i)");
    return async () => {
      const rows = [];
      for (let n = 0; n < Number(argument); n++) {
        rows.push(...(await query(`SELECT s, i * 2 FROM t WHERE i = ${n % 1000}`)));
      }
      return valuesOf(rows);
    };
  },
  async sql({ query }) {
    await query("SELECT 1");
    return async () => valuesOf(await query(argument));
  },
  async objects(engine) {
    await engine.query("SELECT 1");
    return async () => ends(await engine.objects());
  },
  async "objects-in"({ query, load }) {
    await query("SELECT 1");
    const rows = madeUpRows();
    return async () => {
      await load(rows);
      return valuesOf(await query("SELECT count(*), sum(amount), max(code), max(day) FROM t"));
    };
  },
};

const work = await programs[program](await (side === "lakelet" ? withLakelet() : withDuckDb()));
const start = performance.now();
const answer = await work();
const seconds = (performance.now() - start) / 1000;
const asNumber = (_, value) => (typeof value === "bigint" ? Number(value) : value);
console.log(JSON.stringify({ answer, seconds }, asNumber));
