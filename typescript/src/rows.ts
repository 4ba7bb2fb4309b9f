/** Rows to and from the flat buffers in which they cross: see addon/rows.h. */

import type { Reply } from "./native.js";
import type { Row } from "./types.js";

/** Some values of one column. */
export interface FlatColumn {
  tags: Uint8Array;
  /** A value, or else the place of one: an earlier row for a repeat, or among `others`. */
  numbers: Float64Array;
  /** The short texts in a few pieces, each text followed by a NUL. */
  texts: string[];
  others: unknown[];
}

const Tag = {
  Null: 0,
  Number: 1,
  Date: 2,
  Text: 3,
  Boolean: 4,
  FineDate: 5,
  Repeat: 6,
  Other: 7,
} as const;

// As in values.cc, which takes the microseconds back from a Date that is unchanged.
const fineTime = Symbol.for("lakelet.fineTime");

function fineDate(microseconds: number): Date {
  const past = ((microseconds % 1000) + 1000) % 1000;
  const time = (microseconds - past) / 1000;
  return Object.defineProperty(new Date(time), fineTime, { value: [time, past] });
}

function valuesOf({ tags, numbers, texts, others }: FlatColumn): unknown[] {
  const values = new Array<unknown>(tags.length);
  const strings = texts.join("").split("\0");
  let next = 0;
  for (let row = 0; row < tags.length; row++) {
    const number = numbers[row] ?? 0;
    switch (tags[row]) {
      case Tag.Null:
        values[row] = null;
        break;
      case Tag.Number:
        values[row] = number;
        break;
      case Tag.Date:
        values[row] = new Date(number);
        break;
      case Tag.Text:
        values[row] = strings[next++];
        break;
      case Tag.Boolean:
        values[row] = number !== 0;
        break;
      case Tag.FineDate:
        values[row] = fineDate(number);
        break;
      case Tag.Repeat:
        values[row] = values[number];
        break;
      case Tag.Other:
        values[row] = others[number];
    }
  }
  return values;
}

/** Every value of a reply that has one row or one column. */
export function allValues({ flat }: Reply): unknown[] {
  return ([] as unknown[]).concat(...flat.map(valuesOf));
}

type RowMaker = (columns: unknown[][], index: number) => Row;

// From this many rows on, compiling a function for them pays.
const MANY_ROWS = 1000;

function rowMaker(names: string[], rows: number): RowMaker {
  if (rows < MANY_ROWS) {
    return (columns, index) =>
      Object.fromEntries(names.map((name, column) => [name, columns[column]?.[index]]));
  }
  // A literal is several times quicker than setting keys. Each name is a string in JSON, and
  // `__proto__` is a key like any other only in brackets.
  const keys = names.map((name) => (name === "__proto__" ? '["__proto__"]' : JSON.stringify(name)));
  const fields = keys.map((key, column) => `${key}: columns[${String(column)}][index]`);
  // eslint-disable-next-line @typescript-eslint/no-implied-eval
  return new Function("columns", "index", `return { ${fields.join(", ")} };`) as RowMaker;
}

export function objectsOf({ columns, flat }: Reply): Row[] {
  const makeRow = rowMaker(columns, flat[0]?.tags.length ?? 0);
  const rows: Row[] = [];
  for (let first = 0; first < flat.length; first += columns.length) {
    const batch = flat.slice(first, first + columns.length).map(valuesOf);
    const count = batch[0]?.length ?? 0;
    for (let index = 0; index < count; index++) rows.push(makeRow(batch, index));
  }
  return rows;
}

// So that no piece comes near the longest string.
const LONGEST_JOINED = 4096;
const MOST_JOINED = 16384;

class ColumnBuilder implements FlatColumn {
  readonly tags: Uint8Array;
  readonly numbers: Float64Array;
  readonly texts: string[] = [];
  readonly others: unknown[] = [];
  #unjoined: string[] = [];

  constructor(
    readonly name: string,
    rows: number,
  ) {
    this.tags = new Uint8Array(rows);
    this.numbers = new Float64Array(rows);
  }

  set(row: number, value: unknown): void {
    if (typeof value === "number" || typeof value === "boolean") {
      this.tags[row] = typeof value === "number" ? Tag.Number : Tag.Boolean;
      this.numbers[row] = Number(value);
    } else if (
      typeof value === "string" &&
      value.length <= LONGEST_JOINED &&
      !value.includes("\0")
    ) {
      this.tags[row] = Tag.Text;
      if (this.#unjoined.push(value) === MOST_JOINED) this.join();
    } else if (value instanceof Date && !(fineTime in value)) {
      const time = value.getTime();
      this.tags[row] = Number.isNaN(time) ? Tag.Null : Tag.Date;
      this.numbers[row] = time;
    } else if (value != null) {
      this.tags[row] = Tag.Other;
      this.numbers[row] = this.others.push(value) - 1;
    }
  }

  join(): void {
    this.#unjoined.push("");
    this.texts.push(this.#unjoined.join("\0"));
    this.#unjoined = [];
  }
}

/** Nothing unless it is an array of plain objects. A key that a row lacks is NULL. */
export function flatten(rows: unknown): FlatColumn[] | undefined {
  if (!Array.isArray(rows) || rows.length === 0) return undefined;
  const columns: ColumnBuilder[] = [];
  const byName = new Map<string, ColumnBuilder>();
  const columnNamed = (name: string) => {
    let column = byName.get(name);
    if (!column) {
      byName.set(name, (column = new ColumnBuilder(name, rows.length)));
      columns.push(column);
    }
    return column;
  };
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index] as Row | null | undefined;
    if (row == null || Object.getPrototypeOf(row) !== Object.prototype) return undefined;
    let place = 0;
    for (const name in row) {
      const likely = columns[place++];
      (likely?.name === name ? likely : columnNamed(name)).set(index, row[name]);
    }
  }
  for (const column of columns) column.join();
  return columns;
}
