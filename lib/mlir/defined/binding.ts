import type { Named } from './definitions.js';
import { describeRule } from './attributes.js';
import type { ValueRule } from './table.js';

/** The types that the rules of one operation stand for, as texts. */
export class Binding {
  private readonly bound = new Map<ValueRule, readonly string[]>();

  /** What is wrong if these types do not fit the rules, or what the same rules stood for before. `what` names one of the values. */
  match(rules: Named<ValueRule>, types: readonly string[], what: string): string | undefined {
    const hasList = rules.at(-1)?.[1].kind === 'list';
    const fixed = rules.length - Number(hasList);
    if (hasList ? types.length < fixed : types.length !== fixed)
      return `it needs ${hasList ? 'at least ' : ''}${fixed} ${what}${fixed === 1 ? '' : 's'}, and has ${types.length}`;
    for (const [at, [name, rule]] of rules.entries()) {
      const own = rule.kind === 'list' ? types.slice(at) : [types[at]];
      const known = this.typesOf(rule);
      const fits = known ? known.join() === own.join() : own.every((type) => allows(rule, type));
      if (!fits)
        return `its ${what} ${name} must be ${known ? show(known) : describeRule(rule as never)}, and is ${show(own)}`;
      this.bind(rule, own);
    }
    return undefined;
  }

  bind(rule: ValueRule, types: readonly string[]): void {
    this.bound.set(rule, types);
  }

  /** Undefined while that is open. */
  typesOf(rule: ValueRule): readonly string[] | undefined {
    return rule.kind === 'type' ? [rule.text] : this.bound.get(rule);
  }
}

export function allows(rule: ValueRule | undefined, type: string): boolean {
  if (rule === undefined) return true;
  if (rule.kind === 'type') return rule.text === type;
  return rule.kind === 'list' ? allows(rule.item, type) : rule.options.some(({ text }) => text === type);
}

export function textsOf(values: readonly { readonly type: { readonly text: string } }[]): string[] {
  return values.map(({ type }) => type.text);
}

export function show(types: readonly unknown[]): string {
  return types.length === 1 ? String(types[0]) : `(${types.join(', ')})`;
}
