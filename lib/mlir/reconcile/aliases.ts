import type { Operation } from '../../ir/operation.js';
import { PREAMBLE, TRAILER } from '../dialect.js';

/** A use of an alias, or else a string, in which nothing is one. With a dot or a `<`, a name is that of a dialect. */
const ALIAS_OR_STRING = /[#!][-\w$]+(?![-\w$.<])|"(?:[^"\\]|\\.)*"/g;
const DEFINITION = /^([#!][-\w$]+) = ([^]*)$/;

export type Part = typeof PREAMBLE | typeof TRAILER;
export const PARTS: readonly Part[] = [PREAMBLE, TRAILER];

interface Alias {
  readonly name: string;
  readonly text: string;
  readonly part: Part;
}

const NO_LINES: readonly string[] = [];

export function linesOf(module: Operation, part: Part): readonly string[] {
  return (module.attribute(part) ?? NO_LINES) as readonly string[];
}

/** The aliases of a module, such as `#map1`. */
class Aliases {
  readonly byName = new Map<string, Alias>();
  /** By their sigil and their text. */
  readonly byText = new Map<string, Alias[]>();

  private lines: readonly (readonly string[])[] = PARTS.map(() => NO_LINES);

  /** Each line is read once, as long as the module's lines are only added to. */
  static of(module: Operation): Aliases {
    const cache = module.context.store(createCache);
    const lines = PARTS.map((part) => linesOf(module, part));
    const known = cache.get(module);
    const aliases = known?.isStartOf(lines) ? known : new Aliases();
    aliases.readRest(lines);
    cache.set(module, aliases);
    return aliases;
  }

  private isStartOf(lines: readonly (readonly string[])[]): boolean {
    return this.lines.every((old, index) => old === lines[index] || old.every((line, at) => line === lines[index][at]));
  }

  private readRest(lines: readonly (readonly string[])[]): void {
    for (const [index, part] of PARTS.entries()) {
      for (const line of lines[index].slice(this.lines[index].length)) {
        const [, name, text] = DEFINITION.exec(line) ?? [];
        if (name === undefined) continue;
        const alias = { name, text, part };
        this.byName.set(name, alias);
        if (!this.byText.has(name[0] + text)) this.byText.set(name[0] + text, []);
        this.byText.get(name[0] + text)!.push(alias);
      }
    }
    this.lines = lines;
  }
}

const createCache = (): WeakMap<Operation, Aliases> => new WeakMap();

/** These texts, and what the aliases in them stand for, each once. */
export function textsReachedFrom(texts: readonly string[], module: Operation): Set<string> {
  const { byName } = Aliases.of(module);
  const reached = new Set(texts);
  // The loop also reaches what it adds.
  for (const text of reached)
    for (const [word] of text.matchAll(ALIAS_OR_STRING)) if (byName.has(word)) reached.add(byName.get(word)!.text);
  return reached;
}

/** The definitions of the aliases that a text leads to. */
export function definitionsUsedBy(text: string, module: Operation): string[] {
  const { byName } = Aliases.of(module);
  if (byName.size === 0) return [];
  const words = [...textsReachedFrom([text], module)].flatMap((each) => each.match(ALIAS_OR_STRING) ?? []);
  return [...new Set(words)].filter((word) => byName.has(word)).map((word) => `${word} = ${byName.get(word)!.text}`);
}

/** Gives the target's alias for each one of the source. Tools renumber them, so an alias is known by what it stands for. */
export class AliasMap {
  /** The definitions that the target lacks, each after those that it uses. */
  readonly created: Record<Part, string[]> = { [PREAMBLE]: [], [TRAILER]: [] };
  private readonly olds: Aliases;
  private readonly wanteds: Aliases;
  private readonly found = new Map<string, string | undefined>();
  private readonly copies = new Map<string, string>();
  private readonly taken = new Set<string>();

  /**
   * For a whole module, the aliases of the target that the source does not have are to go, and their names are free.
   * `renumber` translates whatever else in a text has a number that a tool makes up.
   */
  constructor(
    target: Operation,
    source: Operation,
    private readonly scope: 'module' | 'function',
    private readonly renumber: (text: string) => string = (text) => text,
  ) {
    this.olds = Aliases.of(target);
    this.wanteds = Aliases.of(source);
    if (scope === 'module') for (const name of this.wanteds.byName.keys()) this.find(name);
  }

  inText(written: string): string {
    const text = this.renumber(written);
    if (this.wanteds.byName.size === 0 || !/[#!]/.test(text)) return text;
    return text.replace(ALIAS_OR_STRING, (word) => this.find(word) ?? this.copy(word));
  }

  /** The target's word for one of the source; undefined for an alias that the target lacks. */
  private find(word: string): string | undefined {
    const alias = this.wanteds.byName.get(word);
    if (alias === undefined) return word;
    if (this.found.has(word)) return this.found.get(word);
    this.found.set(word, undefined);
    let isKnown = true;
    const text = this.renumber(alias.text).replace(ALIAS_OR_STRING, (inner) => {
      isKnown &&= this.find(inner) !== undefined;
      return this.find(inner) ?? inner;
    });
    // Only a location can use an alias before its definition, so one from the trailer cannot serve everywhere.
    const fits = ({ name, part }: Alias): boolean =>
      this.scope === 'module' ? !this.taken.has(name) : part === PREAMBLE || alias.part === TRAILER;
    const equals = isKnown ? (this.olds.byText.get(word[0] + text) ?? []).filter(fits) : [];
    const name = (equals.find((each) => each.name === word) ?? equals[0])?.name;
    if (name !== undefined) this.taken.add(name);
    this.found.set(word, name);
    return name;
  }

  private copy(word: string): string {
    if (this.copies.has(word)) return this.copies.get(word)!;
    const isTaken = (name: string): boolean =>
      this.taken.has(name) ||
      (this.scope === 'module' ? name !== word && this.wanteds.byName.has(name) : this.olds.byName.has(name));
    let name = word;
    for (let count = 1; isTaken(name); count++) name = word.replace(/\d*$/, String(count));
    this.taken.add(name);
    this.copies.set(word, name);
    const { text, part } = this.wanteds.byName.get(word)!;
    const line = `${name} = ${this.inText(text)}`;
    this.created[part].push(line);
    return name;
  }
}
