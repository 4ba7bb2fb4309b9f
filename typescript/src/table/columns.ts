import type { ColumnType, Names, Scalar } from "../types.js";
import { Rows } from "./rows.js";

/** Choosing, computing and converting columns. */
export class Columns extends Rows {
  /** Rounds numbers: to the nearest, with halves away from zero, or up or down. */
  round(
    columns: Names,
    options?: number | { decimals?: number; method?: "round" | "ceiling" | "floor" },
  ): Promise<this> {
    return this.change(
      "round",
      { columns },
      typeof options === "number" ? { decimals: options } : options,
    );
  }

  /** Keeps only these columns, in this order. */
  selectColumns(columns: Names): Promise<this> {
    return this.change("selectColumns", { columns });
  }

  /** Removes these columns. */
  removeColumns(columns: Names): Promise<this> {
    return this.change("removeColumns", { columns });
  }

  /** Renames columns, from each key to its value. */
  renameColumns(names: Record<string, string>): Promise<this> {
    return this.change("renameColumns", { names });
  }

  /** Makes every name camel case, of letters and digits: "First Name" becomes "firstName". */
  cleanColumnNames(): Promise<this> {
    return this.change("cleanColumnNames");
  }

  /** Adds a column of this type, computed by SQL. */
  addColumn(newColumn: string, type: ColumnType, definition: string): Promise<this> {
    return this.change("addColumn", { newColumn, type, definition });
  }

  /** Computes a column anew by SQL. It keeps its type, unless that would round the values. */
  updateColumn(column: string, definition: string): Promise<this> {
    return this.change("updateColumn", { column, definition });
  }

  /** Numbers the rows from 0, within each category. */
  addRowNumber(newColumn: string, options?: { categories?: Names }): Promise<this> {
    return this.change("addRowNumber", { newColumn }, options);
  }

  /** Copies a column. */
  cloneColumn(column: string, newColumn: string): Promise<this> {
    return this.change("cloneColumn", { column, newColumn });
  }

  /** Copies a column from `offset` rows earlier, 1 by default, or later if that is negative. */
  cloneColumnWithOffset(
    column: string,
    newColumn: string,
    options?: { offset?: number; categories?: Names },
  ): Promise<this> {
    return this.change("cloneColumnWithOffset", { column, newColumn }, options);
  }

  /**
   * Changes the types of columns. A value that does not convert is an error, or NULL with `try`.
   */
  convert(
    types: Record<string, ColumnType>,
    options?: { try?: boolean; datetimeFormat?: string },
  ): Promise<this> {
    return this.change("convert", { types }, options);
  }

  /** Puts a value in place of NULL, in these columns or in "all" that can hold it. */
  replaceNulls(columns: Names, value: Scalar): Promise<this> {
    return this.change("replaceNulls", { columns, value });
  }

  /** Puts the last value above in place of NULL, or one on the line between its neighbours. */
  fill(
    columns: Names,
    options?: { categories?: Names; interpolate?: boolean; interpolateBy?: string },
  ): Promise<this> {
    return this.change("fill", { columns }, options);
  }
}
