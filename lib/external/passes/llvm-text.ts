/*
 * Telling from the text alone which functions `opt` has left as they were, so that those need not even be read. It may
 * miss one, which is then reconciled like the rest, and that finds nothing to do.
 */

/** In what we and LLVM print, only the end of a function is a line that holds just a brace. */
const FUNCTION = /^define (?:"[^"]*"|[^@"\n])*(@(?:"[^"]*"|[-\w$.]+))\(.*\{\n[^]*?\n\}$/gm;
const DEFINITION = /^(?:attributes )?([!#]\d+) = (.*)$/gm;
/** Strings are matched so that what looks like a number or a comment inside one is passed over. */
const TOKEN = /"[^"]*"|[!#]\d+| +; preds = .*/g;

/** The names, with their `@` and as they are printed, of the functions that are the same in both modules. */
export function unchangedFunctions(input: string, output: string): Set<string> {
  const before = new Map(Array.from(input.matchAll(FUNCTION), ([text, name]) => [name, text]));
  const renumbering = new Renumbering(input, output);
  const unchanged = new Set<string>();
  for (const [text, name] of output.matchAll(FUNCTION)) {
    if (before.has(name) && renumbering.matches(before.get(name)!, text)) unchanged.add(name);
  }
  return unchanged;
}

/** The module with `unreachable` for the body of each of these functions, unless it has a block whose address is taken. */
export function withoutBodies(module: string, names: ReadonlySet<string>): string {
  const addressed = new Set(Array.from(module.matchAll(/blockaddress\((@(?:"[^"]*"|[-\w$.]+))/g), ([, name]) => name));
  return module.replace(FUNCTION, (text, name: string) =>
    names.has(name) && !addressed.has(name) ? `${text.slice(0, text.indexOf('\n'))}\n  unreachable\n}` : text,
  );
}

/** Which metadata node or attribute group of the output each one of the input has become. */
class Renumbering {
  private readonly before: ReadonlyMap<string, string>;
  private readonly after: ReadonlyMap<string, string>;
  private readonly settled = new Map<string, string>();

  constructor(input: string, output: string) {
    this.before = definitionsIn(input);
    this.after = definitionsIn(output);
  }

  /** Whether two texts, and all that they refer to, differ in nothing but those numbers. */
  matches(oldText: string, newText: string): boolean {
    // Nodes can form cycles, so a pair is assumed to match while what it leads to is checked.
    const assumed = new Map<string, string>();
    const pairs = [[oldText, newText]];
    for (const pair of pairs) {
      const [first, second] = pair.map(takeApart);
      if (first.shape !== second.shape) return false;
      for (const [index, oldNumber] of first.numbers.entries()) {
        const newNumber = second.numbers[index];
        const known = this.settled.get(oldNumber) ?? assumed.get(oldNumber);
        if (known === newNumber) continue;
        if (known !== undefined || !this.before.has(oldNumber) || !this.after.has(newNumber)) return false;
        assumed.set(oldNumber, newNumber);
        pairs.push([this.before.get(oldNumber)!, this.after.get(newNumber)!]);
      }
    }
    for (const [oldNumber, newNumber] of assumed) this.settled.set(oldNumber, newNumber);
    return true;
  }
}

function definitionsIn(module: string): Map<string, string> {
  return new Map(Array.from(module.matchAll(DEFINITION), ([, number, text]) => [number, text]));
}

/** The text without its numbers and comments, and the numbers in order. */
function takeApart(text: string): { shape: string; numbers: string[] } {
  const numbers: string[] = [];
  const shape = text.replace(TOKEN, (token) => {
    if (token[0] === '"') return token;
    if (token[0] === ' ') return '';
    numbers.push(token);
    return token[0];
  });
  return { shape, numbers };
}
