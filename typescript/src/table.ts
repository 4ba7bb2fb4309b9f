import { refuseExtraArguments } from "./channel.js";
import { addon } from "./native.js";
import { TableBase } from "./table/base.js";
import { Printing } from "./table/printing.js";

/**
 * A table of a `SimpleDB`. Its methods are grouped in the folder `table`.
 *
 * A method that changes the table does so in place, and resolves to it. With `outputTable`, a name
 * or true, the result goes to another table instead. Work is put off until rows are needed.
 */
export class SimpleTable extends Printing {}

for (let group: object = Printing.prototype; group !== TableBase.prototype;) {
  const methods = Object.getOwnPropertyNames(group);
  refuseExtraArguments(
    group,
    methods.filter((name) => name !== "constructor" && name !== "getTableName"),
  );
  group = Object.getPrototypeOf(group) as object;
}

// These are left out of the types, and say why they fail.
for (const verb of addon.unsupported) {
  Object.defineProperty(SimpleTable.prototype, verb, {
    value(this: SimpleTable) {
      return this.call(verb);
    },
    writable: true,
  });
}
