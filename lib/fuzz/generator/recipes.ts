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

export const operandFor = ({ id, type }: Definition): Operand => ({ type, value: id });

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
interface Alias extends Definition {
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
interface Carried extends Definition {
  readonly start: Operand;
  readonly next: Operand;
}

/** It defines its counter, and goes round at most eight times. */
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
interface Break {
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

export const isByValue = (attribute: string): boolean => attribute.startsWith('byval');

export interface ModuleRecipe {
  /** Each may call those before it. */
  readonly helpers: readonly FunctionRecipe[];
  readonly main: FunctionRecipe;
  /** Without a target, LLVM's vectorizers find no registers to use. */
  readonly namesTarget: boolean;
}
