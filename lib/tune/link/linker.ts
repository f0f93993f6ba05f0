/* Runs the lld of a link again, with other files in the place of some inputs. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { FRAME_SIZES } from '../../external/machine-code/compiled.js';
import { runProcess } from '../../external/run-process.js';
import { outputOf } from '../../external/run-tool.js';
import { joinWords, type Job, type LinkJob } from './link-job.js';

/** How one run differs from the link as it was given. */
export interface Variation {
  /** Inputs that come before all others. */
  readonly first?: readonly string[];
  /** For the path of an input, the file that is read in its place. */
  readonly substitutes?: ReadonlyMap<string, string>;
  readonly args?: readonly string[];
  /** Set while the user's own bitcode is read. To save what it compiles, wasm-ld would then leave files beside that. */
  readonly needsNoObject?: boolean;
}

/** A link that has touched none of the user's files. */
export interface Draft {
  readonly program: Buffer;
  /** What the code generator has made of the bitcode; undefined if there was none, or if it was compiled in parts. */
  readonly object: Buffer | undefined;
  readonly stdout: string;
}

/** The options that name a file for the linker to write besides its output. */
const SIDE_OUTPUTS =
  /^--?(Map|dependency-file|why-extract|out-implib|reproduce|print-archive-stats|lto-obj-path|opt-remarks-filename|thinlto-cache-dir|plugin-opt=(?:dwo_dir|obj-path|opt-remarks-filename|stats-file))(=|$)/;
/** A draft needs its symbols, and must not leave files beside the inputs. */
const LEFT_OUT_OF_DRAFTS =
  /^--?(s|strip-all|save-temps(=.*)?|plugin-opt=save-temps|M|print-map|print-\w+-sections|print-memory-usage|cref|verbose|fatal-warnings)$/;

export class Linker {
  constructor(
    readonly job: LinkJob,
    private readonly folder: string,
    private readonly timeoutSeconds: number,
  ) {}

  /** Writes a file into the scratch folder, and returns its path. That ends as `like` does, for the patterns of a linker script. */
  save(kind: string, like: string, bytes: string | Uint8Array): string {
    const path = join(this.folder, kind, ...resolve(like).replace(':', '').split(sep));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    return path;
  }

  /** It throws a `ToolError` if the link fails. `inspect` is given the path of the output, while what lies beside it is there. */
  async draft(variation: Variation, inspect?: (output: string) => void): Promise<Draft> {
    const { job } = this;
    const folder = mkdtempSync(join(this.folder, 'draft-'));
    try {
      mkdirSync(join(folder, 'out'));
      // The name of the output can be part of it.
      const output = join(folder, 'out', basename(job.output));
      const own = redirect(job.args, folder).filter((word) =>
        job.isWasm ? word !== '--save-temps' : !LEFT_OUT_OF_DRAFTS.test(word),
      );
      const object = `${output}.lto.o`;
      const forWasm = variation.needsNoObject ? [] : ['--save-temps'];
      const extras = job.isWasm
        ? forWasm
        : [`--lto-obj-path=${object}`, '-mllvm', FRAME_SIZES, '--orphan-handling=place'];
      const stdout = await this.link([...own, ...extras, '--threads=1'], variation, output, folder);
      inspect?.(output);
      return {
        program: readFileSync(output),
        object: existsSync(object) ? readFileSync(object) : undefined,
        stdout: String(stdout),
      };
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** Writes the real output, and all that goes with it. It returns what the linker printed. */
  finish(variation: Variation): Promise<Buffer> {
    // The build goes on depending on the files that it named.
    const args = redirect(this.job.args, this.folder, ['dependency-file', 'reproduce']);
    return this.link(args, variation, this.job.output, this.folder);
  }

  run([program, ...args]: Job): Promise<Buffer> {
    const { timeoutSeconds } = this;
    const env = { LLVM_DISABLE_SYMBOLIZATION: '1', ...process.env };
    // The first link has shown the warnings.
    return outputOf(basename(program), runProcess(program, args, { timeoutSeconds, env }), {
      timeoutSeconds,
      onWarning() {},
    });
  }

  private async link(own: readonly string[], variation: Variation, output: string, folder: string): Promise<Buffer> {
    const { job } = this;
    const { first = [], substitutes = new Map<string, string>(), args = [] } = variation;
    const words = job.isWasm ? substituteByHand(own, substitutes) : [...own, ...remapping(substitutes)];
    const responses = join(folder, 'arguments');
    writeFileSync(responses, joinWords([...first, ...words, ...args, '-o', output]));
    const stdout = await this.run([job.linker, `@${responses}`]);
    for (const after of job.after) await this.run(after.map((word) => (word === job.output ? output : word)));
    return stdout;
  }
}

/** The arguments, with the side outputs put into `folder`: all, or `only` those of some options. */
function redirect(args: readonly string[], folder: string, only?: readonly string[]): string[] {
  const words = [...args];
  for (const [at, word] of args.entries()) {
    const [option, name, equals] = SIDE_OUTPUTS.exec(word) ?? [];
    if (option === undefined || only?.includes(name) === false) continue;
    const path = join(folder, `side-${at}`);
    if (equals) words[at] = option + path;
    else words[at + 1] = path;
  }
  return words;
}

/** This reaches the files that a linker script names, too. */
function remapping(substitutes: ReadonlyMap<string, string>): string[] {
  return [...substitutes].map(([from, to]) => `--remap-inputs=${from.replace(/[[\]{}*?\\]/g, '\\$&')}=${to}`);
}

/** wasm-ld cannot remap its inputs, but has no scripts either. It finds a library in the first folder that has it. */
function substituteByHand(args: readonly string[], substitutes: ReadonlyMap<string, string>): string[] {
  const libraries = new Map(
    [...substitutes].filter(([from]) => !args.includes(from)).map(([from, to]) => [basename(from), to]),
  );
  return args.map((word) => {
    const library = /^-l(.+)/.exec(word)?.[1];
    if (library === undefined) return substitutes.get(word) ?? word;
    return libraries.get(library.startsWith(':') ? library.slice(1) : `lib${library}.a`) ?? word;
  });
}
