import type { SimpleDB } from "../database.js";
import type { Reply } from "../native.js";
import { allValues, objectsOf } from "../rows.js";
import type { Row } from "../types.js";

/** A method's name, its arguments by name, and its options. */
type Call = [verb: string, named?: object, options?: object];

/** How a table's methods reach the engine, which does all the work and all the checking. */
export class TableBase {
  constructor(
    public name: string,
    public readonly sdb: SimpleDB,
  ) {}

  /** @internal */
  protected call(...[verb, named, options]: Call): Promise<Reply> {
    return this.sdb.call(verb, this.name, named, options);
  }

  /** @internal The table that has the result: this one, unless there is an `outputTable`. */
  protected async change(...call: Call): Promise<this> {
    const own = this.name;
    const { value } = await this.call(...call);
    if (typeof value !== "string" || value === own) return this;
    return this.sdb.tableNamed(value) as unknown as this;
  }

  /** @internal */
  protected async value<Value>(...call: Call): Promise<Value> {
    return (await this.call(...call)).value as Value;
  }

  /** @internal */
  protected async objects(...call: Call): Promise<Row[]> {
    return objectsOf(await this.call(...call));
  }

  /** @internal */
  protected async first(...call: Call): Promise<Row | null> {
    return (await this.objects(...call))[0] ?? null;
  }

  /** @internal */
  protected async column(...call: Call): Promise<unknown[]> {
    return allValues(await this.call(...call));
  }

  /** @internal */
  protected async figure<Value>(...call: Call): Promise<Value> {
    return (await this.column(...call))[0] as Value;
  }
}
