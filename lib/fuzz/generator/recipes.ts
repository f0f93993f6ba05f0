/*
 * Recipes for LLVM modules. Any recipe gives valid IR that ends, so shrinking can drop or simplify any part: an operand
 * whose value is gone becomes a parameter.
 */

/** Types are given as LLVM writes them. */
export type Operand = { readonly type: string } & (
  | { readonly value: number }
  /** Which of the parameters of its type. A function has those that it uses. */
  | { readonly parameter: number }
  /** `needs` is a line that the module must have for it, such as the definition of a global. */
  | { readonly constant: string; readonly needs?: readonly string[] }
);

/** What defines a value, which operands name by its `id`. */
export interface Definition {
  readonly id: number;
  readonly type: string;
}

/** `outside` is for whatever rules out all promises about memory. */
export type Effect = 'read' | 'write' | 'outside';

export interface Instruction extends Definition {
  readonly kind: 'instruction';
  /** Its text, with `$f` for the flags, and `$0` and so on for the operands. */
  readonly template: string;
  readonly operands: readonly Operand[];
  readonly flags: readonly string[];
  readonly metadata: readonly string[];
  readonly needs?: readonly string[];
  readonly effect?: Effect;
}

/** Another name for its operand. Shrinking puts it in place of an instruction. */
export interface Alias extends Definition {
  readonly kind: 'alias';
  readonly operand: Operand;
}

export interface HelperCall extends Definition {
  readonly kind: 'call';
  readonly callee: number;
  /** By the name of the parameter. */
  readonly arguments: Readonly<Record<string, Operand>>;
  /** Attributes of the result. */
  readonly flags: readonly string[];
  readonly isIndirect: boolean;
  readonly isTail: boolean;
}

export interface Body {
  readonly body: readonly Statement[];
  /** Whether values that nothing uses are observed at its end, so that a wrong one cannot hide in dead code. */
  readonly showsAll: boolean;
  /** Whether the others are observed too, so that none can hide in an `and` with zero or the like. */
  readonly showsUsed?: boolean;
}

/** One way through a branch. */
export interface Arm extends Body {
  /** In a `switch`, the values that lead here. The first arm is the default. */
  readonly cases: readonly number[];
  /** What it brings to each phi, by the phi's id. */
  readonly results: Readonly<Record<number, Operand>>;
  /** `next` goes on into the next arm. */
  readonly exit: 'join' | 'next' | 'return' | 'unreachable';
  /** If there is one, the exit is taken only where it holds, and the join otherwise. */
  readonly guard: Operand | undefined;
  /** Whether it has a block even if it is empty. */
  readonly keepsBlock: boolean;
}

/** A `br` if the selector is an `i1`, and otherwise a `switch`. */
export interface Branch {
  readonly kind: 'branch';
  readonly selector: Operand;
  readonly arms: readonly Arm[];
  readonly phis: readonly Definition[];
}

/** A value that goes round a loop. */
export interface Carried extends Definition {
  readonly start: Operand;
  readonly next: Operand;
}

/** It defines its counter, which takes at most eight steps. */
export interface Loop extends Body, Definition {
  readonly kind: 'loop';
  readonly predicate: string;
  readonly from: number;
  readonly stride: number;
  readonly flags: readonly string[];
  readonly bound: Operand;
  readonly testsFirst: boolean;
  /** If there is one, the loop is skipped unless it holds. The loop then has no preheader, and shares its exit. */
  readonly guard: Operand | undefined;
  readonly carried: readonly Carried[];
  /** Whether values leave through phis. Otherwise, later code uses the header's phis. */
  readonly isClosed: boolean;
}

/** Leaves the innermost loop, if there is one. */
export interface Break {
  readonly kind: 'break';
  readonly condition: Operand;
}

export type Statement = Instruction | Alias | HelperCall | Branch | Loop | Break;

export interface FunctionRecipe extends Body {
  readonly id: number;
  readonly result: Operand | undefined;
  readonly linkage: '' | 'internal' | 'weak';
  readonly isFast: boolean;
  /** Whether it declares what it does to memory, and that it returns. */
  readonly declaresEffects: boolean;
  /** Parameters that it has even if it does not use them. */
  readonly spares: readonly Operand[];
  /** By the name of the parameter, or under `result`. */
  readonly attributes: Readonly<Record<string, readonly string[]>>;
}

export interface ModuleRecipe {
  /** Each may call those before it. */
  readonly helpers: readonly FunctionRecipe[];
  readonly main: FunctionRecipe;
  /** Without a target, LLVM's vectorizers find no registers to use. */
  readonly namesTarget: boolean;
}

const PARAMETER_NAMES: Readonly<Record<string, readonly string[]>> = {
  i32: ['%a', '%b'],
  i8: ['%c', '%c2'],
  i64: ['%d', '%d2'],
  ptr: ['%p', '%q', '%r'],
  float: ['%x', '%y'],
  double: ['%u', '%w'],
};

export function parameterName(type: string, index: number): string {
  const names = PARAMETER_NAMES[type] ?? [`%e.${suffixOf(type)}`, `%g.${suffixOf(type)}`];
  return names[index % names.length];
}

/** The type as it ends the name of an intrinsic. */
export function suffixOf(type: string): string {
  const scalar = elementOf(type);
  const suffix = { float: 'f32', double: 'f64', ptr: 'p0' }[scalar] ?? scalar.replace(/\W/g, '');
  return isVector(type) ? `v${lengthOf(type)}${suffix}` : suffix;
}

export const isVector = (type: string): boolean => type[0] === '<';
export const isAggregate = (type: string): boolean => type[0] === '{' || type[0] === '[';
export const elementOf = (type: string): string => (isVector(type) ? type.slice(type.indexOf('x') + 2, -1) : type);
export const lengthOf = (type: string): number => (isVector(type) ? parseInt(type.slice(1)) : 1);
export const isInteger = (type: string): boolean => elementOf(type)[0] === 'i';
export const isFloat = (type: string): boolean => elementOf(type) === 'float' || elementOf(type) === 'double';
export const vectorOf = (length: number, element: string): string => `<${length} x ${element}>`;

/** `element`, or a vector of it if `shape` is one. */
export const shapedLike = (shape: string, element: string): string =>
  isVector(shape) ? vectorOf(lengthOf(shape), element) : element;

/** The bits of a scalar, or of one lane. */
export function bitsOf(type: string): number {
  const scalar = elementOf(type);
  if (scalar[0] === 'i') return Number(scalar.slice(1));
  return scalar === 'float' ? 32 : 64;
}

export const bytesOf = (type: string): number => Math.ceil(bitsOf(type) / 8) * lengthOf(type);
