import type { Names, Summary } from "../types.js";
import { Text } from "./text.js";

/** Statistics. */
export class Analysis extends Text {
  /**
   * Gives a sorted row of statistics for each value column and category. Without `values`, counts
   * rows.
   */
  summarize(options?: {
    values?: Names;
    categories?: Names;
    summaries?: Summary | readonly Summary[] | Record<string, Summary>;
    decimals?: number;
    toMs?: boolean;
    noColumnValue?: boolean;
    outputTable?: string | boolean;
  }): Promise<this> {
    return this.change("summarize", {}, options);
  }

  /** Ranks the rows from 1. Ties share a rank, and NULLs come last. */
  ranks(
    values: string,
    newColumn: string,
    options?: { order?: "asc" | "desc"; categories?: Names; noGaps?: boolean },
  ): Promise<this> {
    return this.change("ranks", { values, newColumn }, options);
  }

  /** Numbers equal shares of the rows from 1, by rising value. */
  quantiles(
    values: string,
    nbQuantiles: number,
    newColumn: string,
    options?: { categories?: Names },
  ): Promise<this> {
    return this.change("quantiles", { values, nbQuantiles, newColumn }, options);
  }

  /**
   * Labels each value with its interval, such as "[10-19]", from `startValue` or the least value.
   */
  bins(
    values: string,
    interval: number,
    newColumn: string,
    options?: { startValue?: number },
  ): Promise<this> {
    return this.change("bins", { values, interval, newColumn }, options);
  }

  /** Adds the running sum. */
  accumulate(column: string, newColumn: string, options?: { categories?: Names }): Promise<this> {
    return this.change("accumulate", { column, newColumn }, options);
  }

  /** Summarizes each row with those around it. It is NULL unless all of them have a value. */
  rolling(
    column: string,
    newColumn: string,
    summary: "min" | "max" | "mean" | "median" | "sum",
    preceding: number,
    following: number,
    options?: { categories?: Names; decimals?: number },
  ): Promise<this> {
    return this.change("rolling", { column, newColumn, summary, preceding, following }, options);
  }

  /** Adds each column's share of their sum, under its name and the suffix "Perc". */
  proportionsHorizontal(
    columns: readonly string[],
    options?: { suffix?: string; decimals?: number },
  ): Promise<this> {
    return this.change("proportionsHorizontal", { columns }, options);
  }

  /** Adds each value's share of the column's sum. */
  proportionsVertical(
    column: string,
    newColumn: string,
    options?: { categories?: Names; decimals?: number },
  ): Promise<this> {
    return this.change("proportionsVertical", { column, newColumn }, options);
  }

  /** Adds each value's distance from the mean, in population standard deviations. */
  zScore(
    column: string,
    newColumn: string,
    options?: { categories?: Names; decimals?: number },
  ): Promise<this> {
    return this.change("zScore", { column, newColumn }, options);
  }

  /** Adds each value's place between the least, 0, and the greatest, 1. */
  normalize(
    column: string,
    newColumn: string,
    options?: { categories?: Names; decimals?: number },
  ): Promise<this> {
    return this.change("normalize", { column, newColumn }, options);
  }

  /** Marks the values that lie over 1.5 interquartile ranges outside the quartiles. */
  outliersIQR(column: string, newColumn: string, options?: { categories?: Names }): Promise<this> {
    return this.change("outliersIQR", { column, newColumn }, options);
  }

  /** Gives `corr` for each pair of numeric columns, or for those named. */
  correlations(options?: {
    x?: string;
    y?: string;
    categories?: Names;
    decimals?: number;
    outputTable?: string | boolean;
  }): Promise<this> {
    return this.change("correlations", {}, options);
  }

  /**
   * Gives `slope`, `yIntercept` and `r2` for each ordered pair of numeric columns, or for those
   * named.
   */
  linearRegressions(options?: {
    x?: string;
    y?: string;
    categories?: Names;
    decimals?: number;
    outputTable?: string | boolean;
  }): Promise<this> {
    return this.change("linearRegressions", {}, options);
  }
}
