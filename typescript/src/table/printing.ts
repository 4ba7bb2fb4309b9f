import type {
  BarChartOptions,
  HistogramOptions,
  LogOptions,
  PlotOptions,
  SvgOptions,
} from "../types.js";
import { Reading } from "./reading.js";

/** Printing, and charts. */
export class Printing extends Reading {
  /** Prints the table's name, its first rows and how many it has. */
  logTable(options?: "all" | number | LogOptions): Promise<this> {
    return this.change(
      "logTable",
      {},
      typeof options === "object" ? options : { nbRowsToLog: options },
    );
  }

  /** Prints the last rows, the very last first unless `originalOrder` is set. */
  logBottom(count?: number, options?: { originalOrder?: boolean }): Promise<this> {
    return this.change("logBottom", { count }, options);
  }

  /** If there are functions to make labels, the engine is first asked what to give them. */
  async #chart(verb: string, columns: object, options?: object): Promise<string> {
    const formats = Object.entries(options ?? {}).filter(
      (entry): entry is [string, (...values: unknown[]) => unknown] =>
        typeof entry[1] === "function",
    );
    if (formats.length === 0) return this.value(verb, columns, options);
    const asking = Object.fromEntries(formats.map(([name]) => [name, true]));
    const calls = await this.value<Record<string, unknown[][]>>(
      verb,
      { ...columns, ...asking },
      options,
    );
    const labels = Object.fromEntries(
      formats.map(([name, format]) => [
        name,
        calls[name]?.map((values) => String(format(...values))),
      ]),
    );
    return this.value(verb, { ...columns, ...labels }, options);
  }

  /** Prints a line of `y` against `x`, a number or a date. */
  async logLineChart(x: string, y: string, options?: PlotOptions): Promise<this> {
    await this.#chart("logLineChart", { x, y }, options);
    return this;
  }

  /** The same as SVG, sized in pixels. It is also written to `file`, if there is one. */
  getLineChart(x: string, y: string, options?: PlotOptions & SvgOptions): Promise<string> {
    return this.#chart("getLineChart", { x, y }, options);
  }

  /** Prints a dot for each row, of `y` against `x`, a number or a date. */
  async logDotChart(x: string, y: string, options?: PlotOptions): Promise<this> {
    await this.#chart("logDotChart", { x, y }, options);
    return this;
  }

  /** The same as SVG, sized in pixels. It is also written to `file`, if there is one. */
  getDotChart(x: string, y: string, options?: PlotOptions & SvgOptions): Promise<string> {
    return this.#chart("getDotChart", { x, y }, options);
  }

  /** Prints a bar for each row. */
  async logBarChart(labels: string, values: string, options?: BarChartOptions): Promise<this> {
    await this.#chart("logBarChart", { labels, values }, options);
    return this;
  }

  /** The same as SVG, sized in pixels. It is also written to `file`, if there is one. */
  getBarChart(
    labels: string,
    values: string,
    options?: BarChartOptions & SvgOptions,
  ): Promise<string> {
    return this.#chart("getBarChart", { labels, values }, options);
  }

  /** Prints how many values fall in each of some equal bins. */
  async logHistogram(values: string, options?: HistogramOptions): Promise<this> {
    await this.#chart("logHistogram", { values }, options);
    return this;
  }

  /** The same as SVG, sized in pixels. It is also written to `file`, if there is one. */
  getHistogram(values: string, options?: HistogramOptions & SvgOptions): Promise<string> {
    return this.#chart("getHistogram", { values }, options);
  }

  /** Prints each column's type, and its counts of values, distinct values and NULLs. */
  logDescription(): Promise<this> {
    return this.change("logDescription");
  }

  /** Prints each column's type. */
  logTypes(): Promise<this> {
    return this.change("logTypes");
  }

  /** Prints the names of the columns. */
  logColumns(options?: { types?: boolean }): Promise<this> {
    return this.change("logColumns", {}, options);
  }

  /** Prints the number of rows. */
  logNbRows(): Promise<this> {
    return this.change("logNbRows");
  }

  /** Prints all of a column's distinct values. */
  logUniques(column: string, options?: { stringify?: boolean }): Promise<this> {
    return this.change("logUniques", { column }, options);
  }

  /** Prints a column's least and greatest values. */
  logExtent(column: string): Promise<this> {
    return this.change("logExtent", { column });
  }
}
