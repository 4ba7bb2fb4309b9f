// What only JavaScript has. `test_javascript.py` runs each check in Node and in Deno.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import process from "node:process";

import { SimpleDB } from "../../typescript/dist/index.js";

const sdb = new SimpleDB({ threads: 2 });
const table = sdb.newTable();
const query = (sql) => sdb.customQuery(sql, { returnDataFrom: "query" });

const checks = {
  async values() {
    const [row] = await query(`SELECT 9007199254740991 AS safe, -9007199254740993 AS big,
      1.50 AS short, 0.12345678901234567890123 AS long, 'a😀é' AS text, '\\x00\\xff'::BLOB AS bytes,
      TIMESTAMPTZ '1969-12-31 23:59:59.9995+00' AS instant, TIME '01:02:03.5' AS time,
      INTERVAL 2 SECOND AS span, MAP {1: [{'__proto__': 2}]} AS map, 1 AS twice, 2 AS twice`);
    assert.deepEqual(row, {
      safe: 9007199254740991,
      big: -9007199254740993n,
      short: 1.5,
      long: "0.12345678901234567890123",
      text: "a😀é",
      bytes: new Uint8Array([0, 255]),
      instant: new Date(-1),
      time: "01:02:03.5",
      span: 2000,
      map: new Map([[1, [JSON.parse('{"__proto__": 2}')]]]),
      twice: 1,
      twice_1: 2,
    });
    const rows = Array.from({ length: 20000 }, (_, n) => ({
      n,
      s: n % 3 ? "😀".repeat(n % 50 ? n % 9 : n % 2100) : null,
      ["__proto__"]: ["", "a\0b", "x"][n % 3],
      '"}; throw 1; //\u2028': n % 2 ? new Date(-n) : null,
      even: n % 2 === 0,
      list: [n],
    }));
    assert.deepEqual(await (await table.loadArray(rows)).getData(), rows);
  },

  async functions() {
    await sdb.customQuery(`CREATE TABLE table1 AS SELECT unnest([9007199254740993, 1]) AS id,
      DATE '2024-01-01' + unnest([0, 8]) AS day`);
    await table.updateWithJS(async (rows) => rows.map((row, n) => ({ ...row, n })));
    assert.deepEqual(await table.getTypes(), { id: "BIGINT", day: "DATE", n: "DOUBLE" });
    assert.deepEqual(await table.getValues("id"), [9007199254740993n, 1]);
    const svg = await table.getLineChart("day", "n", { formatX: (day) => `<${day.getUTCDate()}` });
    assert.match(svg, />&#60;4</);

    const times = ["1969-12-31 23:59:59.999501", "9999-12-31 23:59:59.999999"];
    await sdb.customQuery(`CREATE OR REPLACE TABLE table1 AS
      SELECT t::TIMESTAMP AS t FROM unnest(['${times.join("','")}']) u(t)`);
    await table.updateWithJS((rows) => rows.map((row) => ({ ...row })));
    assert.deepEqual(
      await query("SELECT t::TEXT AS t FROM table1"),
      times.map((t) => ({ t })),
    );

    await sdb.customQuery(`CREATE OR REPLACE TABLE table1 AS SELECT uuid() AS id,
      unnest([INTERVAL 1 MONTH, NULL, INTERVAL 36 HOUR]) AS span`);
    await table.updateWithJS((rows) => rows.reverse());
    assert.deepEqual(await table.getTypes(), { id: "UUID", span: "INTERVAL" });
    const spans = await query("SELECT span::TEXT AS s FROM table1");
    assert.deepEqual(spans, [{ s: "36:00:00" }, { s: null }, { s: "1 month" }]);
    await table.updateWithJS((rows) => rows.map(({ span }) => ({ span: span / 3600000 })));
    assert.deepEqual(await table.getValues("span"), [36, 0, 720]);
  },

  async cache() {
    let runs = 0;
    const fill = async () => {
      runs++;
      await table.loadData("a.csv");
    };
    const seen = [];
    for (const text of ["n\n1\n", null, "n\n22\n"]) {
      if (text) writeFileSync("a.csv", text);
      await table.cache(fill);
      seen.push([runs, await table.getSum("n")]);
    }
    assert.deepEqual(seen, [
      [1, 1],
      [1, 1],
      [2, 22],
    ]);
  },

  async mistakes() {
    const loop = {};
    loop.a = loop;
    assert.throws(() => new SimpleDB({ memorylimits: 1 }), /TypeError: SimpleDB\(\).*memoryLimit/);
    assert.throws(() => new SimpleDB(3), TypeError);
    await table.loadArray([{ a: 1 }]);
    await assert.rejects(table.summarize({ value: "a" }), /TypeError: summarize\(\).*values/);
    await assert.rejects(table.selectColumns("a", "b"), /TypeError: selectColumns\(\).*array/);
    await assert.rejects(sdb.removeTables(table, "b"), /TypeError: removeTables\(\).*array/);
    await assert.rejects(table.loadArray([loop]), /RangeError: loadArray\(\).*nested/);
    await assert.rejects(table.join(new SimpleDB().newTable()), /another database/);
    await assert.rejects(
      table.loadArray([
        {
          get a() {
            throw new SyntaxError("mine");
          },
        },
      ]),
      SyntaxError,
    );

    // Whatever they are given, methods answer or throw.
    const odd = [
      undefined,
      -1,
      NaN,
      1e300,
      "",
      "a",
      "\0",
      [],
      [[]],
      {},
      { a: {} },
      Symbol(),
      () => 1,
      table,
    ];
    const methods = [];
    for (
      let from = table;
      from.constructor.name !== "TableBase";
      from = Object.getPrototypeOf(from)
    ) {
      methods.push(
        ...Object.getOwnPropertyNames(from).filter(
          (name) => typeof table[name] === "function" && name !== "constructor",
        ),
      );
    }
    assert.ok(methods.length > 150);
    console.log = console.warn = () => {};
    for (const isOpen of [true, false]) {
      for (const name of methods) {
        if (isOpen) await table.loadArray([{ a: 1 }]);
        for (const [at, first] of odd.entries()) {
          try {
            await table[name](first, odd[(at * 5) % odd.length], odd[(at * 3 + 2) % odd.length]);
          } catch (error) {
            assert.match(error.message, /^\w+\(\)/, `${name}: ${error.stack}`);
          }
        }
      }
      await sdb.done();
    }
  },

  async turns() {
    const loaded = table.loadArray([{ n: 0 }]);
    const steps = Array.from({ length: 20 }, (_, n) => table.insertRows([{ n: n + 1 }]));
    const values = table.getValues("n");
    await Promise.all([loaded, ...steps, sdb.done()]);
    assert.deepEqual(await values, [...Array(21).keys()]);
  },

  // The timer fires only if the query is off the event loop, and exiting must stop the query.
  async exit() {
    let ticks = 0;
    setInterval(() => ++ticks === 20 && process.exit(0), 10);
    await query("SELECT count(*) FROM range(10000000000000) WHERE hash(range) = 1");
    assert.fail("the query ended");
  },
};

await checks[process.argv[2]]();
