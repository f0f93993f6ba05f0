import { closest, distance } from 'fastest-levenshtein';
import { builtInCombinators } from './combinators.js';
import { PipelineError, type AnyPass, type Combinator, type Pass, type PassOptions, type Pipeline } from './pass.js';
import { checkPass } from './stage.js';

const MAX_DEPTH = 100;

type Entry<Root, Unit> = Pass<Root, Unit> | Combinator<Root, Unit>;

/** Reads text such as `mem2reg,try(indvars<budget=4>,dce)`. Of two entries with one name, the later counts. */
export function parsePipeline<Root, Unit>(
  text: string,
  entries: readonly (AnyPass<Root, Unit> | Combinator<Root, Unit>)[],
): Pipeline<Root, Unit> {
  return new PipelineReader(text, [
    ...builtInCombinators<Root, Unit>(),
    ...(entries as readonly Entry<Root, Unit>[]),
  ]).read();
}

/** The pass with other options. It is still the pass itself that runs, so that an instance of a class keeps its state. */
function withOptions<Root, Unit>(pass: Pass<Root, Unit>, options: PassOptions | undefined): Pass<Root, Unit> {
  const { name, description, scope } = pass;
  const run = pass.run.bind(pass);
  if (pass.scope === 'root') return { name, description, scope, options, run } as Pass<Root, Unit>;
  const prefetch = pass.prefetch?.bind(pass);
  return {
    name,
    description,
    options,
    isTrusted: pass.isTrusted,
    isRepeatable: pass.isRepeatable,
    prefetch,
    run,
  } as Pass<Root, Unit>;
}

class PipelineReader<Root, Unit> {
  private readonly entries: ReadonlyMap<string, Entry<Root, Unit>>;
  private at = 0;

  constructor(
    private readonly text: string,
    entries: readonly Entry<Root, Unit>[],
  ) {
    this.entries = new Map(entries.map((entry) => [entry.name, entry]));
  }

  read(): Pipeline<Root, Unit> {
    const pipeline = this.sequence(0);
    if (this.skipSpace() < this.text.length) this.fail("expected ',' or the end of the pipeline");
    return pipeline;
  }

  private sequence(depth: number): Pipeline<Root, Unit>[] {
    if (depth > MAX_DEPTH) this.fail(`this nests deeper than the limit of ${MAX_DEPTH} levels`);
    const items: Pipeline<Root, Unit>[] = [];
    if (this.skipSpace() === this.text.length || ')|'.includes(this.text[this.at])) return items;
    do items.push(this.item(depth));
    while (this.take(','));
    return items;
  }

  private item(depth: number): Pipeline<Root, Unit> {
    const start = this.skipSpace();
    const name = this.word('the name of a pass');
    const entry = this.entries.get(name) ?? this.unknownPass(name, start);
    const options = this.options(entry);
    const opens = this.take('(');
    if (!('combine' in entry)) {
      if (opens) this.fail(`${name} is a pass, and takes no pipeline`, this.at - 1);
      return options === entry.options ? entry : withOptions(entry, options);
    }
    if (!opens)
      this.fail(entry.takesText ? `expected '(' after ${name}` : `${name} needs a pipeline, as in ${name}(dce)`);
    const text = entry.takesText ? this.foreignText() : undefined;
    const pipelines = entry.takesText ? [] : this.alternatives(entry, depth + 1);
    try {
      return entry.combine(pipelines, options ?? {}, text, this.text.slice(start, this.at));
    } catch (error) {
      if (error instanceof PipelineError) this.fail(error.message, start);
      throw error;
    }
  }

  /** Reads up to and past the closing bracket. */
  private alternatives({ takesAlternatives }: Combinator<Root, Unit>, depth: number): Pipeline<Root, Unit>[] {
    const pipelines = [this.sequence(depth)];
    while (takesAlternatives && this.take('|')) pipelines.push(this.sequence(depth));
    if (!this.take(')')) this.fail(takesAlternatives ? "expected ',', '|' or ')'" : "expected ',' or ')'");
    return pipelines;
  }

  /** Another tool's text, up to and past the closing bracket. Brackets inside quotes do not count. */
  private foreignText(): string {
    const start = this.at;
    let depth = 1;
    for (const { 0: token, index } of this.text.slice(start).matchAll(/"(?:[^"\\]|\\.)*"|'[^']*'|[()]/g)) {
      if (token === '(') depth++;
      if (token === ')') depth--;
      if (depth > 0) continue;
      this.at = start + index + 1;
      return this.text.slice(start, start + index).trim();
    }
    return this.fail("this '(' is never closed", start - 1);
  }

  private options({ name, options: defaults }: Entry<Root, Unit>): PassOptions | undefined {
    if (!this.take('<')) return defaults;
    const options = { ...defaults };
    do {
      const start = this.skipSpace();
      const key = this.word('the name of an option');
      if (!Object.hasOwn(options, key)) this.unknown(`option of ${name}`, key, Object.keys(options), start);
      const text = this.take('=') ? this.word('a value') : 'true';
      options[key] = this.valueLike(options[key], text, key, start);
    } while (this.take(';') || this.take(','));
    if (!this.take('>')) this.fail("expected ';' or '>'");
    return options;
  }

  /** An option's value has the type of its default. */
  private valueLike(fallback: PassOptions[string], text: string, key: string, at: number): PassOptions[string] {
    if (typeof fallback === 'string') return text;
    if (typeof fallback === 'number') {
      return Number.isFinite(Number(text)) ? Number(text) : this.fail(`${key} must be a number`, at);
    }
    if (text !== 'true' && text !== 'false') this.fail(`${key} must be true or false`, at);
    return text === 'true';
  }

  /** What was meant may be an entry that has no name, such as another tool's plugin. That is the fault to report. */
  private unknownPass(name: string, at: number): never {
    for (const entry of this.entries.values()) if (typeof entry.name !== 'string') checkPass(entry);
    return this.unknown('pass', name, [...this.entries.keys()], at);
  }

  private unknown(what: string, name: string, known: readonly string[], at: number): never {
    const longer = known.find((each) => each.split('-').includes(name));
    const guess = longer ?? (known.length > 0 ? closest(name, known) : undefined);
    const isNear = guess !== undefined && (guess === longer || distance(name, guess) <= Math.max(2, name.length / 3));
    return this.fail(
      `'${name}' is no ${what}; ${isNear ? `did you mean '${guess}'?` : `there are: ${known.join(', ') || 'none'}`}`,
      at,
    );
  }

  private word(what: string): string {
    const [word] = /^[^\s,;|()<>=]+/.exec(this.text.slice(this.skipSpace())) ?? this.fail(`expected ${what}`);
    this.at += word.length;
    return word;
  }

  private take(mark: string): boolean {
    if (this.text[this.skipSpace()] !== mark) return false;
    this.at++;
    return true;
  }

  private skipSpace(): number {
    while (/\s/.test(this.text[this.at] ?? '')) this.at++;
    return this.at;
  }

  private fail(reason: string, at = this.at): never {
    throw new PipelineError(
      `in the pipeline, at column ${at + 1}: ${reason}\n${this.text.replace(/\s/g, ' ')}\n${' '.repeat(at)}^`,
    );
  }
}
