import { Channel, refuseExtraArguments } from "./channel.js";
import type { Reply } from "./native.js";
import { objectsOf } from "./rows.js";
import { SimpleTable } from "./table.js";
import type { DatabaseOptions, Row, TableName } from "./types.js";

const TABLE_ARGUMENTS = ["table", "tables", "rightTable"];

/** Tables in memory, or in a DuckDB file. */
export class SimpleDB {
  readonly #channel: Channel;
  #tables: SimpleTable[] = [];

  constructor(options: DatabaseOptions = {}) {
    this.#channel = new Channel(options);
  }

  /** A table with no data yet, named `table1`, `table2` and so on unless `name` is given. */
  newTable(name = ""): SimpleTable {
    if (typeof name !== "string") throw new TypeError("newTable(): name must be text");
    const declared = this.#channel.declare(name);
    const table = new SimpleTable(declared, this);
    this.#tables = [...this.#tables.filter((each) => each.name !== declared), table];
    return table;
  }

  /** The table of this name, which must have data. */
  async getTable(name: string): Promise<SimpleTable> {
    return this.tableNamed((await this.call("getTable", "", { name })).value as string);
  }

  /** The tables that have data, by name. */
  async getTables(): Promise<SimpleTable[]> {
    return (await this.getTableNames()).map((name) => this.tableNamed(name));
  }

  /** The names of the tables that have data, sorted. */
  async getTableNames(): Promise<string[]> {
    return (await this.call("getTableNames")).value as string[];
  }

  /** Prints those names. */
  logTableNames(): Promise<this> {
    return this.#run("logTableNames");
  }

  /** Whether a table of this name has data. */
  async hasTable(table: TableName): Promise<boolean> {
    return (await this.call("hasTable", "", { table })).value as boolean;
  }

  /** Removes these tables, or with "all" every one. */
  removeTables(tables: TableName | readonly TableName[]): Promise<this> {
    return this.#run("removeTables", { tables });
  }

  /** Removes every other table. */
  selectTables(tables: TableName | readonly TableName[]): Promise<this> {
    return this.#run("selectTables", { tables });
  }

  /**
   * Runs SQL, which can read, change and create tables by their names. It gives the rows of the
   * last query if `returnDataFrom` is "query", and otherwise null.
   */
  customQuery(query: string, options: { returnDataFrom: "query"; table?: string }): Promise<Row[]>;
  customQuery(
    query: string,
    options?: { returnDataFrom?: "query" | "none"; table?: string },
  ): Promise<Row[] | null>;
  async customQuery(query: string, options?: { returnDataFrom?: string }): Promise<Row[] | null> {
    const reply = await this.call("customQuery", "", { query }, options);
    return options?.returnDataFrom === "query" ? objectsOf(reply) : null;
  }

  /** Copies in the tables of a DuckDB file. With `detach: false`, SQL sees the file as `name`. */
  loadDB(file: string, options?: { name?: string; detach?: boolean }): Promise<this> {
    return this.#run("loadDB", { file }, options);
  }

  /** Writes every table to a new DuckDB (.db) or SQLite (.sqlite) file. */
  writeDB(file: string, options?: { noMetaData?: boolean }): Promise<this> {
    return this.#run("writeDB", { file }, options);
  }

  /** Saves the tables if there is a file, and frees everything. */
  done(): Promise<this> {
    return this.#run("done");
  }

  /** @internal */
  tableNamed(name: string): SimpleTable {
    return this.#tables.find((table) => table.name === name) ?? this.newTable(name);
  }

  /** @internal */
  async call(verb: string, table = "", named: object = {}, options?: object): Promise<Reply> {
    const entries = Object.entries(named).map(
      ([key, value]: [string, unknown]) =>
        [key, TABLE_ARGUMENTS.includes(key) ? this.#namesOf(verb, value) : value] as const,
    );
    return this.#channel.call(verb, table, Object.fromEntries(entries), options);
  }

  #namesOf(verb: string, tables: unknown): unknown {
    if (Array.isArray(tables)) return tables.map((each) => this.#namesOf(verb, each));
    if (!(tables instanceof SimpleTable)) return tables;
    if (tables.sdb === this) return tables.name;
    throw new RangeError(`${verb}(): the table "${tables.name}" is in another database`);
  }

  async #run(verb: string, named?: object, options?: object): Promise<this> {
    await this.call(verb, "", named, options);
    return this;
  }
}

refuseExtraArguments(SimpleDB.prototype, ["removeTables", "selectTables"]);
