import type { SimpleTable } from "./table.js";

/** One name or several. Case is ignored, as in SQL. */
export type Names = string | readonly string[];

export type Row = Record<string, unknown>;

export type Scalar = number | bigint | string | boolean | Date | null;

/** A table, or its name. */
export type TableName = SimpleTable | string;

/** `float` and `number` are `double`, `string` is `varchar`, and `datetime` is `timestamp`. */
export type ColumnType =
  | "integer"
  | "bigint"
  | "float"
  | "number"
  | "double"
  | "string"
  | "varchar"
  | "boolean"
  | "date"
  | "time"
  | "datetime"
  | "timestamp"
  | "datetimeTz"
  | "timestamp with time zone"
  | "tinyint"
  | "smallint"
  | "hugeint"
  | "interval"
  | "uuid"
  | "blob"
  | "json"
  | `decimal(${string})`
  | `${string}[]`;

export type Summary =
  | "count"
  | "countUnique"
  | "countNull"
  | "min"
  | "max"
  | "mean"
  | "median"
  | "sum"
  | "skew"
  | "stdDev"
  | "var";

/** How two texts are scored: whole, by their best part, or by their sorted or shared words. */
export type Similarity = "ratio" | "partial_ratio" | "token_sort_ratio" | "token_set_ratio";

export interface DatabaseOptions {
  /** A DuckDB file that holds the tables. It is opened if it exists, and `done` saves to it. */
  file?: string;
  /** Start that file afresh. */
  overwrite?: boolean;
  /** Make `done` print how long the database was open. */
  logDuration?: boolean;
  /** How many rows `logTable` prints: 10. */
  nbRowsToLog?: number;
  /** How many characters of a text it prints. */
  nbCharactersToLog?: number;
  /** Whether it prints the columns' types. */
  types?: boolean;
  /** Print whether each `cache` was used. */
  cacheVerbose?: boolean;
  /** Print the SQL that runs. */
  debug?: boolean;
  /** Has no effect. */
  progressBar?: boolean;
  /** Whether the engine may keep parts of files in memory. */
  duckDbCache?: boolean;
  /** One for each core by default. */
  threads?: number;
  /** Such as "4GB". Work past it spills to disk. */
  memoryLimit?: string;
  /** Where to spill. */
  tempDirectory?: string;
  /** The folder of the catalog, for Delta tables that have names. */
  home?: string;
}

export interface LoadOptions {
  /** By default the extension tells. */
  fileType?: "csv" | "dsv" | "json" | "parquet" | "excel" | "delta";
  /** Load only these. */
  columns?: Names;
  /** Load only this many rows. */
  limit?: number;
  /** Add each row's file as the column `filename`. */
  fileName?: boolean;
  /** Take every column of every file, with NULL where a file lacks it. */
  unifyColumns?: boolean;
  /** Types for some columns by name, or new names and types for all of them in order. */
  columnTypes?: Record<string, string>;
  /** CSV: if false, commas and text columns unless other options say otherwise. */
  autoDetect?: boolean;
  /** CSV and Excel: whether the first line names the columns. It does by default. */
  header?: boolean;
  /** CSV: the separator, which is otherwise detected. */
  delim?: string;
  /** CSV and Excel: lines before the table. */
  skip?: number;
  /** CSV and Excel: make every column text. */
  allText?: boolean;
  /** CSV: whether to fill short lines with NULL. */
  nullPadding?: boolean;
  /** Leave out bad rows. */
  ignoreErrors?: boolean;
  /** CSV: the reader's `strict_mode`. */
  strict?: boolean;
  /** CSV: UTF-8 by default. */
  encoding?: string;
  /** Detected by default. */
  compression?: "none" | "gzip" | "zstd";
  /** JSON: detected by default. */
  jsonFormat?: "unstructured" | "newlineDelimited" | "array";
  /** JSON: whether the keys of each object are columns. */
  records?: boolean;
  /** Excel: the first sheet by default. */
  sheet?: string;
}

export interface CloneOptions {
  /** The new table's name. */
  outputTable?: string | boolean;
  /** SQL that chooses rows, before `offset` and `nbRows` apply. */
  conditions?: string;
  columns?: Names;
  nbRows?: number;
  offset?: number;
}

export interface LogOptions {
  nbRowsToLog?: number | "all";
  types?: boolean;
  /** SQL that chooses the rows to print and count. */
  conditions?: string;
}

export interface PlotOptions {
  width?: number;
  height?: number;
  /** Labels a tick, which is a `Date` if x is one. */
  formatX?(value: number | Date): string;
  formatY?(value: number): string;
  /** A column with a panel for each of its values. */
  smallMultiples?: string;
  smallMultiplesPerRow?: number;
  /** Give every panel the same axes. */
  fixedScales?: boolean;
}

export interface BarChartOptions {
  /** In a terminal, that of the longest bar: 40. */
  width?: number;
  /** Leave no space between bars. */
  compact?: boolean;
  showPercentages?: boolean;
  showTotal?: boolean;
  totalLabel?: string;
  formatLabels?(label: string): string;
  formatValues?(value: number): string;
}

export interface HistogramOptions {
  /** 10 by default. */
  bins?: number;
  width?: number;
  compact?: boolean;
  /** Labels a bin, given its edges. */
  formatLabels?(from: number, to: number): string;
}

export interface SvgOptions {
  height?: number;
  file?: string;
}
