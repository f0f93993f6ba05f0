import { SHIPPED, type ShippedLanguage } from '../catalog/languages.js';
import { Operation } from '../ir/operation.js';
import type { JournalCodec } from '../journal/format.js';
import { toProgram } from '../language/ir-language.js';
import type { Language } from '../language/language.js';
import type { Program } from '../pipeline/program.js';
import { problemsOf } from '../pipeline/questions.js';
import { decodeSource } from '../source/decode.js';
import { Context } from '../stream/context.js';
import { EXIT, Failure } from './failure.js';
import { readBytes } from './files.js';
import type { Plugins } from './plugins.js';

/** A program of whichever language the input has. */
export type AnyProgram = Program<unknown, unknown>;

const MAX_PROBLEMS_SHOWN = 10;
/** How much of a text is looked at to tell its language. */
const START_LENGTH = 65536;

/** A file that has been read and verified. */
export class Input {
  constructor(
    readonly path: string,
    readonly language: Language,
    /** Its row in the table, unless a plugin brought the language. */
    readonly shipped: ShippedLanguage | undefined,
    /** It knows the plugins' passes too. */
    readonly program: AnyProgram,
  ) {}

  /** For files that hold IR like it. */
  get extension(): string {
    return this.language.extensions[0];
  }

  /** The whole program as it is now. */
  print(): string {
    return this.language.print(this.program.root);
  }

  /** A file for the root, or for one unit. A language that cannot take a unit out gives the whole program. */
  extract(subject: unknown): string {
    return subject === this.program.root ? this.print() : (this.language.extract?.([subject]) ?? this.print());
  }

  /** The error for a command or flag that needs more than the language has. */
  lacks(user: string, need: string): Failure {
    return new Failure(EXIT.badUsage, `error: ${user} does not work on ${this.language.name}: it needs ${need}`);
  }

  /** What a command or flag needs to write or read a journal of it. */
  forJournal(user: string): { module: Operation; codec: JournalCodec } {
    const { root } = this.program;
    const codec = this.language.journalCodec;
    if (codec === undefined || !(root instanceof Operation)) throw this.lacks(user, shippedNames());
    return { module: root, codec };
  }
}

/** The languages that ship, for a message. */
export function shippedNames(): string {
  return SHIPPED.map(({ name }) => name).join(' or ');
}

export async function readInput(path: string, plugins: Plugins): Promise<Input> {
  const filename = path === '-' ? '<stdin>' : path;
  const text = decodeSource(await readBytes(path), filename);
  const chosen = chooseLanguage([...plugins.languages, ...SHIPPED], path, text);
  const shipped = SHIPPED.find((row) => row === chosen);
  const language = shipped ? await loadLanguage(shipped) : (chosen as Language);
  const context = new Context();
  const root = language.parse(text, { context, filename });
  if (language.verify?.(root).length) throw badInput(locateProblems(language, text, filename));
  const program = await programOf(language, root, context);
  const problems = language.verify ? [] : problemsOf(program, program.root, []);
  if (problems.length > 0) throw badInput(problems.map((problem) => `${filename}: error: ${problem}`));
  return new Input(path, language, shipped, plugins.extend(program));
}

/** By the file's extension, or else by how its text starts. */
function chooseLanguage(
  candidates: readonly (Language | ShippedLanguage)[],
  path: string,
  text: string,
): Language | ShippedLanguage {
  const start = text.slice(0, START_LENGTH).trimStart();
  const endsPath = (extension: string): boolean => path.toLowerCase().endsWith(extension.toLowerCase());
  return (
    candidates.find(({ extensions }) => extensions.some(endsPath)) ??
    candidates.find((each) => each.recognizes?.(start)) ??
    SHIPPED[0]
  );
}

async function loadLanguage({ name, extensions, load }: ShippedLanguage): Promise<Language> {
  return { name, extensions, ...(await load()) };
}

async function programOf(language: Language, root: unknown, context: Context): Promise<AnyProgram> {
  if (language.asProgram) return language.asProgram(root, context);
  if (root instanceof Operation) return toProgram(root, language.name);
  const tree = (await import('../tracked/track.js')).track(context, root as object);
  return { context, root: tree, units: () => [tree], print: (unit) => language.print(unit) };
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
