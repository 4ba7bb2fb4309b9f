import type { Names, Similarity } from "../types.js";
import { Columns } from "./columns.js";

/** Changing texts. */
export class Text extends Columns {
  /** Removes white space, or any of the characters given, from the ends of texts. */
  trim(
    columns: Names,
    options?: { character?: string; method?: "trim" | "leftTrim" | "rightTrim" },
  ): Promise<this> {
    return this.change("trim", { columns }, options);
  }

  /** Puts texts in lower case. */
  lower(columns: Names): Promise<this> {
    return this.change("lower", { columns });
  }

  /** Puts texts in upper case. */
  upper(columns: Names): Promise<this> {
    return this.change("upper", { columns });
  }

  /** Puts the first letter of each text in upper case, and the rest in lower case. */
  capitalize(columns: Names): Promise<this> {
    return this.change("capitalize", { columns });
  }

  /** Replaces each key with its value, in turn, in these columns or in "all" that are text. */
  replace(
    columns: Names,
    strings: Record<string, string>,
    options?: { entireString?: boolean; regex?: boolean },
  ): Promise<this> {
    return this.change("replace", { columns, strings }, options);
  }

  /** Pads texts to a length, with zeros on the left by default. A longer text is an error. */
  pad(
    columns: Names,
    length: number,
    options?: { method?: "left" | "right"; char?: string },
  ): Promise<this> {
    return this.change("pad", { columns, length }, options);
  }

  /** Cuts texts to at most this many characters. */
  truncate(column: string, length: number): Promise<this> {
    return this.change("truncate", { column, length });
  }

  /** Keeps the first characters of each text. */
  left(column: string, length: number): Promise<this> {
    return this.change("left", { column, length });
  }

  /** Keeps the last characters of each text. */
  right(column: string, length: number): Promise<this> {
    return this.change("right", { column, length });
  }

  /** Splits a text and takes one part, counting from 0. A missing part is empty. */
  splitExtract(column: string, separator: string, index: number, newColumn: string): Promise<this> {
    return this.change("splitExtract", { column, separator, index, newColumn });
  }

  /** Splits a text into columns. More parts than columns are an error, unless `noCheck` is set. */
  splitSpread(
    column: string,
    separator: string,
    newColumns: readonly string[],
    options?: { noCheck?: boolean },
  ): Promise<this> {
    return this.change("splitSpread", { column, separator, newColumns }, options);
  }

  /** Joins the values of columns into one text, leaving out NULLs. */
  concatenate(
    columns: readonly string[],
    newColumn: string,
    options?: { separator?: string },
  ): Promise<this> {
    return this.change("concatenate", { columns, newColumn }, options);
  }

  /** Joins texts as paragraphs, each under its column's name. NULL becomes "Unknown". */
  concatenateRow(columns: readonly string[], newColumn: string): Promise<this> {
    return this.change("concatenateRow", { columns, newColumn });
  }

  /** Puts text in lower case, without accents, extra spaces or, by default, punctuation. */
  normalizeString(
    column: string,
    newColumn: string,
    options?: { stripPunctuation?: boolean },
  ): Promise<this> {
    return this.change("normalizeString", { column, newColumn }, options);
  }

  /**
   * Gives texts that are linked by a similarity of at least `threshold`, from 0 to 100, one
   * spelling.
   */
  fuzzyClean(
    column: string,
    newColumn: string,
    threshold: number,
    options?: {
      method?: Similarity;
      keep?: "mostCommon" | "longestString" | "shortestString" | "mostCentral" | "maxScore";
      preFilterPrefixLen?: number;
    },
  ): Promise<this> {
    return this.change("fuzzyClean", { column, newColumn, threshold }, options);
  }
}
