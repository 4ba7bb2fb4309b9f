/** The module that is built from `addon/`, and the reading of its rows. */

import { createRequire } from "node:module";
import process from "node:process";
import { fileURLToPath } from "node:url";

import type { Row } from "./types.js";

/** Some values of one column: see `PackedColumn` in addon/values.h. */
interface Packed {
  tags: Uint8Array;
  numbers: Float64Array;
  text: string;
  others: unknown[];
}

export interface Reply {
  value: unknown;
  columns: string[];
  /** Each batch of rows in turn, a column at a time. */
  packed: Packed[];
  printed: string;
  notices: string[];
}

interface Addon {
  open(options: unknown, downloader: string): object;
  declare(workspace: object, name: string): string;
  call(
    workspace: object,
    verb: string,
    table: string,
    named: object,
    width: number,
  ): Promise<Reply>;
  abandonAll(): void;
  unsupported: string[];
}

export const addon = createRequire(import.meta.url)("../native/lakelet.node") as Addon;

export const downloader = fileURLToPath(
  new URL("../native/download/lakelet-download", import.meta.url),
);

// Stops any query, and removes any spill files.
process.on("exit", () => {
  addon.abandonAll();
});

const Tag = { Null: 0, Number: 1, Date: 2, Text: 3, True: 4, False: 5, FineDate: 6 } as const;

// As in values.cc, which takes the microseconds back from a Date that is unchanged.
const fineTime = Symbol.for("lakelet.fineTime");

function fineDate(microseconds: number): Date {
  const past = ((microseconds % 1000) + 1000) % 1000;
  const time = (microseconds - past) / 1000;
  return Object.defineProperty(new Date(time), fineTime, { value: [time, past] });
}

function unpack({ tags, numbers, text, others }: Packed): unknown[] {
  const values = new Array<unknown>(tags.length);
  let start = 0;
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
      case Tag.FineDate:
        values[row] = fineDate(number);
        break;
      case Tag.Text:
        values[row] = text.slice(start, number);
        start = number;
        break;
      case Tag.True:
      case Tag.False:
        values[row] = tags[row] === Tag.True;
        break;
      default:
        values[row] = others[number];
    }
  }
  return values;
}

/** The values of each column, for a reply of one row or of one column. */
export function columnsOf({ packed }: Reply): unknown[][] {
  return packed.map(unpack);
}

export function objectsOf({ columns, packed }: Reply): Row[] {
  // Copies of one object share its layout, and own even a key such as `__proto__`.
  const blank: Row = Object.fromEntries(columns.map((name) => [name, null]));
  const rows: Row[] = [];
  for (let first = 0; first < packed.length; first += columns.length) {
    const batch = packed.slice(first, first + columns.length).map(unpack);
    const count = batch[0]?.length ?? 0;
    for (let index = 0; index < count; index++) {
      const row = { ...blank };
      columns.forEach((name, column) => {
        row[name] = batch[column]?.[index];
      });
      rows.push(row);
    }
  }
  return rows;
}
