import { expectFunction } from "../channel.js";
import type { CloneOptions, ColumnType, LoadOptions, Names, Row, TableName } from "../types.js";
import { TableBase } from "./base.js";

/** Data in and out, and whole tables. */
export class Loading extends TableBase {
  /**
   * Replaces the table's contents with files, globs, folders, HTTP URLs or a Delta table. The
   * extension tells CSV, JSON, Parquet and Excel apart, unless `fileType` does.
   */
  loadData(files: Names, options?: LoadOptions): Promise<this> {
    return this.change("loadData", { files }, options);
  }

  /** Loads the data files under a folder. */
  loadDataFromDirectory(directory: string, options?: LoadOptions): Promise<this> {
    return this.change("loadDataFromDirectory", { directory }, options);
  }

  /** A new table with the same rows, or some of them. Nothing is copied. */
  cloneTable(nameOrOptions?: string | CloneOptions): Promise<this> {
    if (typeof nameOrOptions === "string") return this.cloneTable({ outputTable: nameOrOptions });
    return this.change(
      "cloneTable",
      { outputTable: nameOrOptions?.outputTable || true },
      nameOrOptions,
    );
  }

  /** Gives the table a name that no other has. */
  async renameTable(name: string): Promise<this> {
    this.name = await this.value("renameTable", { name });
    return this;
  }

  /** The table's name. */
  getTableName(): string {
    return this.name;
  }

  /** Replaces the rows with what a function makes of them. */
  async updateWithJS(change: (rows: Row[]) => object[] | Promise<object[]>): Promise<this> {
    expectFunction("updateWithJS", change);
    return this.change("updateWithJS", { rows: await change(await this.objects("getData")) });
  }

  /**
   * Calls `run`, which fills this table, and saves the result under `.sda-cache`. Later runs load
   * that instead, until the function's text or a file or table that it read has changed, or `ttl`
   * seconds have passed. Variables that it captures are not watched.
   */
  async cache(run: () => Promise<unknown>, options?: { ttl?: number }): Promise<this> {
    expectFunction("cache", run);
    const code = run.toString();
    if (await this.value<boolean>("cache", { code }, options)) return this;
    try {
      await run();
    } catch (error) {
      await this.call("cache", { code, stage: "abandon" });
      throw error;
    }
    return this.change("cache", { code, stage: "save" });
  }

  /** Replaces the table's contents with these rows. A key that a row lacks is NULL. */
  loadArray(rows: readonly object[]): Promise<this> {
    return this.change("loadArray", { rows });
  }

  /** Loads a Delta table, by path or by name, as it is now or was at `version`. */
  loadDelta(table: string, options?: { version?: number }): Promise<this> {
    return this.change("loadDelta", { table }, options);
  }

  /** Replaces the table with an empty one of these columns. */
  setTypes(types: Record<string, ColumnType>): Promise<this> {
    return this.change("setTypes", { types });
  }

  /** Adds rows at the end. A value that its column's type would change is an error. */
  insertRows(rows: readonly object[]): Promise<this> {
    return this.change("insertRows", { rows });
  }

  /**
   * Adds the rows of other tables, matching columns by name. With `unifyColumns` they may differ.
   */
  insertTables(
    tables: TableName | readonly TableName[],
    options?: { unifyColumns?: boolean },
  ): Promise<this> {
    return this.change("insertTables", { tables }, options);
  }

  /** Writes CSV, JSON, Parquet, DuckDB or SQLite, by the extension, and creates missing folders. */
  writeData(
    file: string,
    options?: {
      compression?: boolean;
      dataAsArrays?: boolean;
      formatDates?: boolean;
      fileType?: "auto" | "delta";
    },
  ): Promise<this> {
    return this.change("writeData", { file }, options);
  }

  /** Writes a Delta table, by path or by name, in one commit. By default it must be new. */
  writeDelta(
    table: string,
    options?: { mode?: "create" | "append" | "overwrite"; partitionBy?: Names },
  ): Promise<this> {
    return this.change("writeDelta", { table }, options);
  }

  /** Removes the table from the database. */
  removeTable(): Promise<this> {
    return this.change("removeTable");
  }
}
