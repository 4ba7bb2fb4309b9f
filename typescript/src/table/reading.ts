import type { Names, Row } from "../types.js";
import { Analysis } from "./analysis.js";

/** Rows and figures out. */
export class Reading extends Analysis {
  /** The one row for which this SQL is true. With `noCheck`, the first if there is any. */
  async getRow(conditions: string, options?: { noCheck?: boolean }): Promise<Row | undefined> {
    return (await this.objects("getRow", { conditions }, options))[0];
  }

  /** The least and the greatest value. */
  async getExtent(column: string): Promise<[unknown, unknown]> {
    const [least, greatest] = await this.column("getExtent", { column });
    return [least, greatest];
  }

  /** Every row, or those for which `conditions` is true. */
  getData(options?: { columns?: Names; conditions?: string }): Promise<Row[]> {
    return this.objects("getData", {}, options);
  }

  /** The same as CSV, with a header. */
  getDataAsCSV(options?: { columns?: Names; conditions?: string }): Promise<string> {
    return this.value("getDataAsCSV", {}, options);
  }

  /** The first rows. */
  getTop(count: number, options?: { conditions?: string }): Promise<Row[]> {
    return this.objects("getTop", { count }, options);
  }

  /** The last rows, the very last first unless `originalOrder` is set. */
  getBottom(
    count: number,
    options?: { originalOrder?: boolean; conditions?: string },
  ): Promise<Row[]> {
    return this.objects("getBottom", { count }, options);
  }

  /** The first row, if there is one. */
  getFirstRow(options?: { conditions?: string }): Promise<Row | null> {
    return this.first("getFirstRow", {}, options);
  }

  /** The last row, if there is one. */
  getLastRow(options?: { conditions?: string }): Promise<Row | null> {
    return this.first("getLastRow", {}, options);
  }

  /** A column's values, in order. */
  getValues(column: string): Promise<unknown[]> {
    return this.column("getValues", { column });
  }

  /** A column's distinct values, sorted. */
  getUniques(column: string): Promise<unknown[]> {
    return this.column("getUniques", { column });
  }

  /** The number of rows. */
  getNbRows(options?: { conditions?: string }): Promise<number> {
    return this.value("getNbRows", {}, options);
  }

  /** The number of columns. */
  getNbColumns(): Promise<number> {
    return this.value("getNbColumns");
  }

  /** The number of rows times the number of columns. */
  getNbValues(): Promise<number> {
    return this.value("getNbValues");
  }

  /** The characters in all of a column's texts. */
  getNbCharacters(column: string): Promise<number> {
    return this.figure("getNbCharacters", { column });
  }

  /** The names of the columns. */
  getColumns(): Promise<string[]> {
    return this.value("getColumns");
  }

  /** Whether there is such a column. Case is ignored. */
  hasColumn(column: string): Promise<boolean> {
    return this.value("hasColumn", { column });
  }

  /** The SQL type of each column. */
  getTypes(): Promise<Record<string, string>> {
    return this.value("getTypes");
  }

  /** A row for each column, as SQL's DESCRIBE gives it. */
  getSchema(): Promise<Row[]> {
    return this.objects("getSchema");
  }

  /** A row for each column, with its `type` and its counts: `count`, `unique` and `null`. */
  getDescription(): Promise<Row[]> {
    return this.objects("getDescription");
  }

  /** The least value. */
  getMin(column: string): Promise<unknown> {
    return this.figure("getMin", { column });
  }

  /** The greatest value. */
  getMax(column: string): Promise<unknown> {
    return this.figure("getMax", { column });
  }

  /** The sum, or NULL if there are no values. */
  getSum(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getSum", { column }, options);
  }

  /** The mean. */
  getMean(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getMean", { column }, options);
  }

  /** The median. */
  getMedian(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getMedian", { column }, options);
  }

  /** The value at a share of the rows from 0 to 1, interpolated. */
  getQuantile(column: string, quantile: number, options?: { decimals?: number }): Promise<number> {
    return this.figure("getQuantile", { column, quantile }, options);
  }

  /** The sample standard deviation. */
  getStdDev(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getStdDev", { column }, options);
  }

  /** The sample variance. */
  getVar(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getVar", { column }, options);
  }

  /** The sample skewness. */
  getSkew(column: string, options?: { decimals?: number }): Promise<number> {
    return this.figure("getSkew", { column }, options);
  }
}
