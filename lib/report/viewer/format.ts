/* Figures and names as the page shows them. */

const PLAIN = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', minimumFractionDigits: 1 });

export function figure(amount: number): string {
  // Adding zero turns -0 into 0.
  return PLAIN.format(amount + 0).replace('-', '−');
}

export function signed(amount: number): string {
  return amount > 0 ? `+${figure(amount)}` : figure(amount);
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as "9 less (5.9%)". */
export function difference([before, after]: readonly [number, number]): string {
  if (before === after) return 'no change';
  const amount = Math.abs(after - before);
  const share = before > 0 ? ` (${PERCENT.format(amount / before)})` : '';
  return `${figure(amount)} ${after < before ? 'less' : 'more'}${share}`;
}

/** Shorter lists of parameters or template arguments are left as they are. */
const MAX_LIST_LENGTH = 16;
/** The brackets in the name of an operator open and close nothing. */
const NAME_TOKEN = /operator ?(?:\(\)|<=>|<<?=?|>>?=?|->\*?)|->|[<>()]|\w+|[^]/g;
const ENDS_IN_NAME = /(?:[^\s:<(&]|operator<+)$/;

/** A demangled name without its long lists. It keeps brackets that follow no name, as in Rust's `<T as Trait>::f`. */
export function abridge(name: string): string {
  let short = '';
  let list = '';
  let depth = 0;
  for (const [token] of name.matchAll(NAME_TOKEN)) {
    const opens = token === '<' || token === '(';
    if (depth === 0 && !(opens && ENDS_IN_NAME.test(short))) {
      short += token;
      continue;
    }
    list += token;
    if (opens) depth++;
    else if (token === '>' || token === ')') depth--;
    if (depth > 0) continue;
    short += list.length > MAX_LIST_LENGTH ? `${list[0]}…${token}` : list;
    list = '';
  }
  return short + list;
}
