/* Holds each access to what the calls around it have promised: `memory`, `noalias`, `readonly`, `captures` and `tail`. */
import type { Operation } from '../../ir/operation.js';
import { undefinedBehaviour } from './halt.js';
import type { Pointer } from './values.js';

/** A set of the bits `READ` and `WRITE`. */
export type Access = number;
export const READ = 1;
export const WRITE = 2;
export const READ_WRITE = READ | WRITE;

/** What a call may do to each kind of memory, as in LLVM's `memory` attribute. */
export interface Effects {
  readonly arguments: Access;
  /** Memory that the module cannot reach, such as the state of the outside world. */
  readonly hidden: Access;
  readonly other: Access;
}

/** A call that has not returned yet. */
export interface Activation {
  readonly effects: Effects;
  readonly willReturn: boolean;
  /** Allocations from this serial number on are its own. */
  readonly firstOwn: number;
  /** Slots from this one up to its own are out of its reach. A `tail` call promises that of its caller's. */
  readonly firstForbidden: number;
  readonly loans: Loan[];
}

/** A pointer argument, for as long as its call lasts. */
export interface Loan {
  readonly access: Access;
  readonly mayCapture: boolean;
  /** For `noalias`: how each address was accessed, through this pointer in the low bits and otherwise in those above. */
  readonly history: Map<number, number> | undefined;
}

const OTHERWISE_SHIFT = 2;

export class CallsInProgress {
  readonly stack: Activation[] = [];

  /** Whether the program might end in the innermost call. */
  get mayNotReturn(): boolean {
    return !this.stack.some(({ willReturn }) => willReturn);
  }

  /** Why the calls in progress rule out an access, if they do. It does not ask about `noalias`. */
  whyNot(pointer: Pointer, access: Access): string | undefined {
    const { serial, kind, isConstant } = pointer.object!;
    if (isConstant) return undefined;
    for (const { effects, firstOwn, firstForbidden, loans } of this.stack) {
      if (serial >= firstOwn) continue;
      if (serial >= firstForbidden && kind === 'stack')
        return `in a tail call, it ${verbOf(access)} the caller's stack`;
      let allowed = pointer.loans === 'unknown' ? effects.other | effects.arguments : effects.other;
      for (const loan of loans) if (isThrough(pointer, loan)) allowed = effects.arguments & loan.access;
      if (access & ~allowed) return `it ${verbOf(access)} memory that the attributes of a call rule out`;
    }
    return undefined;
  }

  checkAccess(op: Operation, pointer: Pointer, size: number, access: Access): void {
    const reason = this.whyNot(pointer, access);
    if (reason !== undefined) undefinedBehaviour(op, reason);
    if (pointer.loans === 'unknown' || pointer.object!.isConstant) return;
    for (const { firstOwn, loans } of this.stack) {
      if (pointer.object!.serial >= firstOwn) continue;
      for (const loan of loans) {
        if (loan.history === undefined) continue;
        noteAccess(op, loan.history, pointer, size, isThrough(pointer, loan) ? access : access << OTHERWISE_SHIFT);
      }
    }
  }

  /** Whether a pointer may have been derived from a `noalias` parameter. */
  isExclusive({ loans }: Pointer): boolean {
    return loans === 'unknown' || loans.some(({ history }) => history !== undefined);
  }

  /** For a call that changes the outside world. */
  checkHiddenWrite(op: Operation): void {
    if (this.stack.some(({ effects }) => !(effects.hidden & WRITE)))
      undefinedBehaviour(op, 'it has an effect that the attributes of a call rule out');
  }

  /** Whether a pointer may be kept in the allocation with this serial number. */
  allowsCapture(pointer: Pointer, serial: number): boolean {
    const forbids = (loan: Loan): boolean => !loan.mayCapture && isThrough(pointer, loan);
    return (
      pointer.loans.length === 0 || !this.stack.some(({ firstOwn, loans }) => serial < firstOwn && loans.some(forbids))
    );
  }

  checkCapture(op: Operation, pointer: Pointer, serial: number): void {
    if (!this.allowsCapture(pointer, serial))
      undefinedBehaviour(op, 'it captures a pointer that is marked as not captured');
  }
}

const verbOf = (access: Access): string => (access === READ ? 'reads' : 'writes');

export function isThrough({ loans }: Pointer, loan: Loan): boolean {
  return loans !== 'unknown' && loans.includes(loan);
}

/** A byte that is written during a call must be accessed only through its `noalias` pointer, or never through it. */
function noteAccess(op: Operation, history: Map<number, number>, pointer: Pointer, size: number, bits: number): void {
  const start = Number(pointer.address);
  for (let address = start; address < start + size; address++) {
    const all = (history.get(address) ?? 0) | bits;
    history.set(address, all);
    const through = all & READ_WRITE;
    const otherwise = all >> OTHERWISE_SHIFT;
    if (through && otherwise && (through | otherwise) & WRITE)
      undefinedBehaviour(op, 'it accesses memory that a noalias pointer has to itself');
  }
}
