/** The module that is built from `addon/`. */

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

import type { FlatColumn } from "./rows.js";

export interface Reply {
  value: unknown;
  columns: string[];
  /** Each batch of rows in turn, a column at a time. */
  flat: FlatColumn[];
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
    rows: FlatColumn[] | undefined,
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
