import { addon, downloader, type Reply } from "./native.js";
import { flatten } from "./rows.js";

const CLASSES: Record<string, ErrorConstructor | undefined> = {
  type: TypeError,
  value: RangeError,
  name: RangeError,
};

/** The engine's error as the class that JavaScript would use, with the caller's stack. */
function translated(error: unknown): unknown {
  if (!(error instanceof Error && "code" in error && typeof error.code === "string")) return error;
  const Class = CLASSES[error.code] ?? Error;
  return Object.assign(new Class(error.message), { code: error.code });
}

export function expectFunction(method: string, value: unknown): void {
  if (typeof value !== "function") throw new TypeError(`${method}(): it needs a function`);
}

/** Makes methods refuse a call such as `selectColumns("a", "b")`, which would lose the "b". */
export function refuseExtraArguments(prototype: object, methods: string[]): void {
  for (const name of methods) {
    const method = Reflect.get(prototype, name) as (...given: unknown[]) => Promise<unknown>;
    const checked = function (this: unknown, ...given: unknown[]) {
      // A number may be the index that `map` and `forEach` pass.
      const extra = given[method.length];
      if (extra === undefined || typeof extra === "number") return method.apply(this, given);
      const advice = "too many arguments. Pass several names as one array";
      return Promise.reject(new TypeError(`${name}(): ${advice}`));
    };
    Reflect.set(prototype, name, checked);
  }
}

/** Carries calls to one database. They run off the event loop, in the order they were made. */
export class Channel {
  readonly #workspace: object;
  #last: Promise<unknown> = Promise.resolve();

  constructor(options: unknown) {
    try {
      this.#workspace = addon.open(options, downloader);
    } catch (error) {
      throw translated(error);
    }
  }

  declare(name: string): string {
    return addon.declare(this.#workspace, name);
  }

  async call(verb: string, table: string, named: object, options?: unknown): Promise<Reply> {
    if (options != null && (typeof options !== "object" || Array.isArray(options))) {
      throw new TypeError(`${verb}(): the options must be an object`);
    }
    const rows = "rows" in named ? flatten(named.rows) : undefined;
    const all = { ...options, ...named, ...(rows && { rows: null }) };
    const width = process.stdout.isTTY ? process.stdout.columns : 0;
    const turn = this.#last.then(() => addon.call(this.#workspace, verb, table, all, width, rows));
    this.#last = turn.then(
      () => null,
      () => null,
    );
    let reply: Reply;
    try {
      reply = await turn;
    } catch (error) {
      throw translated(error);
    }
    for (const notice of reply.notices) console.warn("%s", notice);
    if (reply.printed) console.log("%s", reply.printed.replace(/\n$/, ""));
    return reply;
  }
}
