/* A demangled name can fill a screen, and starts with what it shares with all its neighbours. */

/** Shorter lists of parameters or template arguments are left as they are. */
const MAX_LIST_LENGTH = 16;
/** A longer name keeps only its last scope. */
const MAX_NAME_LENGTH = 48;
/** The brackets in the name of an operator open and close nothing. */
const TOKEN = /operator ?(?:\(\)|<=>|<<?=?|>>?=?|->\*?)|->|::|\w+|[^]/g;
const ENDS_IN_NAME = /[^\s:]$/;

/** Each name abridged. Those that would then be alike are numbered. */
export function abridgeAll(names: readonly string[]): string[] {
  const counts = new Map<string, number>();
  const numbered = names.map(abridge).map((label) => {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    return { label, ordinal: counts.get(label)! };
  });
  return numbered.map(({ label, ordinal }) => (counts.get(label) === 1 ? label : `${label} [${ordinal}]`));
}

/** The name without its long lists and, if it is still long, without its result type and outer scopes. */
export function abridge(name: string): string {
  const scopes = [''];
  for (const piece of piecesOf(name)) {
    if (piece === '::') {
      scopes.push('');
      continue;
    }
    const scope = scopes.pop()!;
    // Brackets that follow no name are a name themselves, as in Rust's `<T as Trait>::f`.
    const isLongList = /^[<(]/.test(piece) && piece.length > MAX_LIST_LENGTH && ENDS_IN_NAME.test(scope);
    scopes.push(scope + (isLongList ? `${piece[0]}…${piece.at(-1)}` : piece));
  }
  const whole = scopes.join('::');
  return whole.length > MAX_NAME_LENGTH && scopes.length > 2 ? ['…', ...scopes.slice(-2)].join('::') : whole;
}

/** The tokens of a name, where a pair of brackets with all between them is one. */
function piecesOf(name: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  for (const [token] of name.matchAll(TOKEN)) {
    if (depth === 0) pieces.push(token);
    else pieces[pieces.length - 1] += token;
    if (token === '<' || token === '(') depth++;
    else if (depth > 0 && (token === '>' || token === ')')) depth--;
  }
  return pieces;
}
