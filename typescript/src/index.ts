export { SimpleDB } from "./database.js";
export { SimpleTable } from "./table.js";
export type * from "./types.js";
