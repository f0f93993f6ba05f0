import { Context } from '../core/stream/context.js';
import type { JournalCodec } from '../ir/journal/format.js';
import type { ObjectCodec } from '../ir/journal/object-codec.js';
import { toProgram } from '../ir/language/ir-program.js';
import type { Language } from '../ir/language/language.js';
import { Operation } from '../ir/operation.js';
import { decodeSource } from '../ir/text/decode.js';
import { ParseError } from '../ir/text/parse-error.js';
import type { Program } from '../pipeline/program.js';
import { problemsOf } from '../pipeline/questions.js';
import type { Encode } from './conversion.js';
import { readOnTunedEngine } from './engine.js';
import { EXIT, Failure } from './failure.js';
import { readBytes } from './files.js';
import { chooseLanguage, SHIPPED_NAMES } from './languages.js';
import { checkRoomFor } from './memory.js';
import type { PipelineFlags, Plugins } from './plugins.js';
import type { ToolFlags } from './tool-flags.js';

/** A program of whichever language the input has. */
export type AnyProgram = Program<unknown, unknown>;

const MAX_PROBLEMS_SHOWN = 10;

/** A file that has been read and verified. */
export class Input {
  /** The whole program as it is now. */
  readonly print: () => string;

  constructor(
    readonly path: string,
    readonly language: Language,
    /** It knows the plugins' passes too. */
    readonly program: AnyProgram,
  ) {
    this.print = language.printerFor?.(program.root) ?? (() => language.print(program.root));
  }

  /** For files that hold IR like it. */
  get extension(): string {
    return this.language.extensions[0];
  }

  /** A file for the root, or for some units. A language that cannot take units out gives the whole program. */
  extract(subjects: readonly unknown[]): string {
    const part = subjects.includes(this.program.root) ? undefined : this.language.extract?.(subjects);
    return part ?? this.print();
  }

  /** How the IR goes into this output: as text, unless its name asks for a form such as bitcode. Ask before the work. */
  async encoderFor(output: string | undefined, flags: ToolFlags): Promise<Encode> {
    const asText: Encode = async (text) => text;
    const { dialect } = this.language;
    if (dialect === undefined || output === undefined || output.endsWith(this.extension)) return asText;
    return (await import('./conversion.js')).encoderFor(dialect, output, flags) ?? asText;
  }

  /** The error for a command or flag that needs more than the language has. */
  lacks(user: string, need: string): Failure {
    return new Failure(EXIT.badUsage, `error: ${user} does not work on ${this.language.name}: it needs ${need}`);
  }

  /** The module, for a command or flag that works only on LLVM IR. */
  llvmModuleFor(user: string): Operation {
    if (this.language.dialect?.name !== 'llvm') throw this.lacks(user, 'LLVM IR');
    return this.program.root as Operation;
  }

  /** What it takes to write or read a journal of it. */
  async forJournal(): Promise<{ root: object; codec: JournalCodec | ObjectCodec }> {
    const { root, context } = this.program;
    const { journalCodec } = this.language;
    if (root instanceof Operation) return { root, codec: journalCodec ?? root.dialect.language!.journalCodec! };
    const [{ objectCodec }, { track }] = await Promise.all([
      import('../ir/journal/object-codec.js'),
      import('../objects/track.js'),
    ]);
    return { root: track(context, root as object), codec: journalCodec ?? objectCodec() };
  }
}

/** Its program also knows the outside passes that `flags` define, or that their pipeline names. */
export async function readInput(path: string, plugins: Plugins, flags: PipelineFlags & ToolFlags = {}): Promise<Input> {
  const bytes = await readBytes(path);
  checkRoomFor(bytes);
  return readOnTunedEngine(() => decodeInput(path, bytes, plugins, flags));
}

/** Bytes that are not text in a known language, such as bitcode, are converted first. */
async function decodeInput(
  path: string,
  bytes: Uint8Array,
  plugins: Plugins,
  flags: PipelineFlags & ToolFlags,
): Promise<Input> {
  const filename = path === '-' ? '<stdin>' : path;
  try {
    const text = decodeSource(bytes, filename);
    const language = await chooseLanguage(plugins.languages, path, text);
    return await inputOf({ path, filename, text, language }, plugins, flags);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const converted = await (await import('./conversion.js')).convertInput(bytes, filename, error, flags);
    // The place of an error is now one in the converted text.
    return inputOf({ path, filename: `${filename} (converted)`, ...converted }, plugins, flags);
  }
}

interface Source {
  readonly path: string;
  /** What messages call it. */
  readonly filename: string;
  readonly text: string;
  readonly language: Language;
}

async function inputOf(source: Source, plugins: Plugins, flags: PipelineFlags & ToolFlags): Promise<Input> {
  const { path, filename, text, language } = source;
  const { dialect } = language;
  // Most runs use no outside tool, and need not load the code for one.
  const usesTools = dialect && (flags.tool !== undefined || flags.passes?.includes(dialect.name));
  const outside = usesTools ? (await import('./outside-passes.js')).outsidePassesOf(dialect, flags) : [];
  const context = new Context();
  const root = language.parse(text, { context, filename });
  if (language.verify?.(root).length) throw badInput(locateProblems(language, text, filename));
  const program = await programOf(language, root, context);
  const problems = language.verify ? [] : problemsOf(program, program.root, []);
  if (problems.length > 0) throw badInput(problems.map((problem) => `${filename}: error: ${problem}`));
  const passes = [...(program.passes ?? []), ...outside];
  const input = new Input(path, language, plugins.extend({ ...program, passes }));
  if (flags.tool !== undefined && !dialect) throw input.lacks('--tool', SHIPPED_NAMES);
  return input;
}

async function programOf(language: Language, root: unknown, context: Context): Promise<AnyProgram> {
  if (language.asProgram) return language.asProgram(root, context);
  if (root instanceof Operation) return toProgram(root, language.name);
  return (await import('./tree-program.js')).treeProgram(language, root, context);
}

/** Keeping every operation's place would slow each run, so an invalid file is read a second time. */
function locateProblems(language: Language, text: string, filename: string): string[] {
  const blames = new Map<Operation | null, (reason: string) => Error>();
  const root = language.parse(text, {
    context: new Context(),
    filename,
    onOperation: (op, blame) => blames.set(op, blame),
  });
  const problems = language.verify!(root);
  return problems.map(({ node, message }, index) => {
    const isShown = index < MAX_PROBLEMS_SHOWN;
    const blame = isShown ? blames.get(node.kind === 'block' ? (node.first ?? node.parent) : node) : undefined;
    return blame?.(message).message ?? `${filename}:1:1: error: ${message}`;
  });
}

function badInput(problems: readonly string[]): Failure {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN);
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  return new Failure(EXIT.badInput, lines.join('\n'));
}
