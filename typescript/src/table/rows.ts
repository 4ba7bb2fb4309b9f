import type { Names, Scalar, Similarity, TableName } from "../types.js";
import { Loading } from "./loading.js";

/** Choosing, ordering, reshaping and joining rows. */
export class Rows extends Loading {
  /** Sorts by these columns, or by all. Ties keep their order, and NULLs come last. */
  sort(
    order?: Record<string, "asc" | "desc"> | null,
    options?: { lang?: Record<string, string> },
  ): Promise<this> {
    return this.change("sort", { order }, options);
  }

  /** Keeps the rows for which this SQL is true. `&&`, `||`, `===` and `!==` work too. */
  filter(conditions: string): Promise<this> {
    return this.change("filter", { conditions });
  }

  /** Removes the rows for which this SQL is true. */
  removeRows(conditions: string): Promise<this> {
    return this.change("removeRows", { conditions });
  }

  /** Keeps the rows that have one of these values in each of these columns. */
  keep(columnsAndValues: Record<string, Scalar | readonly Scalar[]>): Promise<this> {
    return this.change("keep", { columnsAndValues });
  }

  /** Removes the rows that `keep` would keep. */
  remove(columnsAndValues: Record<string, Scalar | readonly Scalar[]>): Promise<this> {
    return this.change("remove", { columnsAndValues });
  }

  /** Keeps the first `count` rows, after skipping `offset`. */
  selectRows(
    count: number | string,
    options?: { offset?: number; outputTable?: string | boolean },
  ): Promise<this> {
    return this.change("selectRows", { count }, options);
  }

  /** Removes the first rows. */
  skip(count: number): Promise<this> {
    return this.change("skip", { count });
  }

  /** Keeps a number of random rows, or a share such as "10%", in their order. */
  sample(quantity: number | string, options?: { seed?: number }): Promise<this> {
    return this.change("sample", { quantity }, options);
  }

  /** Keeps the first of the rows that are alike in every column, or in those of `on`. */
  removeDuplicates(options?: { on?: Names }): Promise<this> {
    return this.change("removeDuplicates", {}, options);
  }

  /**
   * Removes rows with NULL or one of `missingValues`: by default "", "NULL", "null", "NaN" and
   * "undefined".
   */
  removeMissing(options?: {
    columns?: Names;
    missingValues?: readonly Scalar[];
    invert?: boolean;
  }): Promise<this> {
    return this.change("removeMissing", {}, options);
  }

  /** Turns each of these columns into a row, with its name and its value. */
  longer(columns: readonly string[], columnsTo: string, valuesTo: string): Promise<this> {
    return this.change("longer", { columns, columnsTo, valuesTo });
  }

  /** Makes a column of each value in `columnsFrom`. Two values for one cell are an error. */
  wider(columnsFrom: string, valuesFrom: string): Promise<this> {
    return this.change("wider", { columnsFrom, valuesFrom });
  }

  /** Gives a row for each category, with the column's values joined in order. */
  nest(column: string, separator: string, categories: Names): Promise<this> {
    return this.change("nest", { column, separator, categories });
  }

  /** Splits a text, and gives a row for each part. */
  unnest(column: string, separator: string): Promise<this> {
    return this.change("unnest", { column, separator });
  }

  /**
   * Repeats each row as often as the column says. `index` names a column that numbers the copies.
   */
  repeatRows(column: string, options?: { index?: string }): Promise<this> {
    return this.change("repeatRows", { column }, options);
  }

  /**
   * Joins on `commonColumn`, or on the one column that the tables share. The rows come in no set
   * order.
   */
  join(
    rightTable: TableName,
    options?: {
      commonColumn?: Names;
      type?: "left" | "inner" | "right" | "full";
      outputTable?: string | boolean;
    },
  ): Promise<this> {
    return this.change("join", { rightTable }, options);
  }

  /** Pairs every row with every row of the other table. */
  crossJoin(rightTable: TableName, options?: { outputTable?: string | boolean }): Promise<this> {
    return this.change("crossJoin", { rightTable }, options);
  }

  /** A left join on texts whose similarity, from 0 to 100, reaches the threshold. */
  fuzzyJoin(
    rightTable: TableName,
    leftColumn: string,
    rightColumn: string,
    threshold: number,
    options?: {
      method?: Similarity;
      similarityColumn?: string;
      preFilterPrefixLen?: number;
      outputTable?: string | boolean;
    },
  ): Promise<this> {
    return this.change("fuzzyJoin", { rightTable, leftColumn, rightColumn, threshold }, options);
  }
}
