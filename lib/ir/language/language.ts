import type { Context } from '../../core/stream/context.js';
import type { Program } from '../../pipeline/program.js';
import type { Problem } from '../analysis/verifier.js';
import type { Dialect } from '../dialect.js';
import type { JournalCodec } from '../journal/format.js';
import type { ObjectCodec } from '../journal/object-codec.js';
import type { PrintOptions } from '../text/annotator.js';
import type { ParseOptions } from '../text/parse-options.js';

/** All that the command and the tools know of a kind of file. A plugin brings one by exporting it as `language`. */
export interface Language<Root = unknown, Unit = unknown> {
  /** What messages call it. */
  readonly name: string;
  /** How the names of its files end, such as `.bril`. Files that the command makes get the first. */
  readonly extensions: readonly string[];
  /** Whether a text that starts like this is in the language. It is asked when the file's name does not tell. */
  recognizes?(start: string): boolean;
  /** Reads a file. The message of what it throws is shown as a fault of the input. */
  parse(
    text: string,
    options: ParseOptions & {
      /** The context that the program's changes must go to. */
      readonly context: Context;
      /** The file's name for messages, or `<stdin>`. */
      readonly filename: string;
    },
  ): Root;
  /** The text of a whole file, which `parse` can read again. */
  print(root: Root, options?: PrintOptions): string;
  /** Makes a program of what `parse` gave. By default, the root is tracked with `track` and is the only unit. */
  asProgram?(root: Root, context: Context): Program<Root, Unit>;
  /** The text of a file that holds just these units, and what they need. `--cost` measures a unit in this form. */
  extract?(units: readonly Unit[]): string;
  /** Texts of valid programs, for `rewind-ir fuzz`: an arbitrary of fast-check. */
  readonly inputs?: object;
  /** @internal The dialect of its operations, for a language that ships. */
  readonly dialect?: Dialect;
  /** @internal As `print`, for a root that is printed again and again. */
  printerFor?(root: Root): () => string;
  /** What `--journal` and `replay` write its trees with. The default, `objectCodec()`, knows no classes. */
  readonly journalCodec?: JournalCodec | ObjectCodec;
  /** @internal Checks a whole input. Without it, the program's own `verify` is asked. */
  verify?(root: Root): readonly Problem[];
}
