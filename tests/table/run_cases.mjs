// Runs the cases in the file that is named, each in its own folder, and writes what they gave.

import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { format } from "node:util";

import { SimpleDB, SimpleTable } from "../../typescript/dist/index.js";

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof Date) return { date: value.toISOString().replace(/(T00:00:00)?\.000Z/, "") };
  if (typeof value === "bigint") return { integer: String(value) };
  if (typeof value === "number" && !Number.isFinite(value)) return { number: String(value) };
  return typeof value === "object" && value ? mapValues(value, plain) : (value ?? null);
}

function resolve(value, tables) {
  if (Array.isArray(value)) return value.map((each) => resolve(each, tables));
  if (typeof value !== "object" || value === null) return value;
  if ("table" in value) return tables.find((table) => table.name === value.table);
  if ("date" in value) return new Date(value.date + (value.date.includes("T") ? "Z" : ""));
  if ("integer" in value) return BigInt(value.integer);
  return mapValues(value, (each) => resolve(each, tables));
}

function kindOf(error) {
  if (error instanceof TypeError) return "type";
  if (error instanceof RangeError) return error.code === "name" ? "name" : "value";
  return { not_found: "missing", unsupported: "unsupported" }[error.code] ?? "data";
}

async function run({ setup, steps }) {
  const sdb = new SimpleDB({ home: "home", threads: 2 });
  await sdb.customQuery(setup);
  let table = await sdb.getTable("t");
  let printed, answer;
  console.log = (...parts) => (printed += format(...parts) + "\n");
  try {
    for (const [name, ...given] of steps) {
      const tables = JSON.stringify(given).includes('"table"') ? await sdb.getTables() : [];
      const owner = name.startsWith("db.") ? sdb : table;
      printed = "";
      answer = await owner[name.replace("db.", "")](...resolve(given, tables));
      if (answer instanceof SimpleTable) table = answer;
    }
    if (printed) return { value: printed };
    if (!(answer instanceof SimpleTable)) return { value: plain(answer) };
    return { columns: await answer.getColumns(), rows: plain(await answer.getData()) };
  } catch (error) {
    return { error: kindOf(error), message: error.message };
  } finally {
    await sdb.done();
  }
}

const [input, output] = process.argv.slice(2);
const outcomes = {};
for (const [name, each] of Object.entries(JSON.parse(readFileSync(input, "utf8")))) {
  process.chdir(each.folder);
  outcomes[name] = await run(each);
}
writeFileSync(output, JSON.stringify(outcomes));
