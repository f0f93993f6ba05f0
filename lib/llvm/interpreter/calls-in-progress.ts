/* Holds each access to what the calls around it have promised: `memory`, `noalias`, `readonly`, `captures` and `tail`. */
import type { Operation } from '../../ir/operation.js';
import { undefinedBehaviour } from './halt.js';
import type { Allocation } from './memory.js';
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
  /** Stack slots from this serial number on are its own. */
  readonly firstSlot: number;
  /** Slots from this one up to its own are out of its reach. A `tail` call promises that of its caller's. */
  readonly firstForbiddenSlot: number;
  readonly loans: Loan[];
}

/** A pointer argument, for as long as its call lasts. */
export interface Loan {
  readonly access: Access;
  readonly mayCapture: boolean;
  /** For `noalias`: how each byte was accessed, through this pointer in the low bits and otherwise in those above. */
  readonly history: Map<Allocation, number[]> | undefined;
}

const OTHERWISE_SHIFT = 2;

export class CallsInProgress {
  readonly stack: Activation[] = [];

  checkAccess(op: Operation, pointer: Pointer, size: number, access: Access): void {
    const object = pointer.object!;
    const verb = access === READ ? 'reads' : 'writes';
    for (const { effects, firstSlot, firstForbiddenSlot, loans } of this.stack) {
      if (object.serial >= firstSlot || object.isConstant) continue;
      if (object.serial >= firstForbiddenSlot) undefinedBehaviour(op, `in a tail call, it ${verb} the caller's stack`);
      let allowed = effects.other;
      for (const loan of loans) {
        const isThrough = pointer.loans.includes(loan);
        if (isThrough) allowed = effects.arguments & loan.access;
        if (loan.history) noteAccess(op, loan.history, pointer, size, isThrough ? access : access << OTHERWISE_SHIFT);
      }
      if (access & ~allowed) undefinedBehaviour(op, `it ${verb} memory that the attributes of a call rule out`);
    }
  }

  /** For a call that changes the outside world. */
  checkHiddenWrite(op: Operation): void {
    if (this.stack.some(({ effects }) => !(effects.hidden & WRITE)))
      undefinedBehaviour(op, 'it has an effect that the attributes of a call rule out');
  }

  /** For a pointer that is kept in the allocation with this serial number. */
  checkCapture(op: Operation, pointer: Pointer, serial: number): void {
    for (const { firstSlot, loans } of this.stack) {
      if (serial < firstSlot && loans.some((loan) => !loan.mayCapture && pointer.loans.includes(loan)))
        undefinedBehaviour(op, 'it captures a pointer that is marked as not captured');
    }
  }
}

/** A byte that is written during a call must be accessed only through its `noalias` pointer, or never through it. */
function noteAccess(
  op: Operation,
  history: Map<Allocation, number[]>,
  pointer: Pointer,
  size: number,
  bits: number,
): void {
  const bytes = history.get(pointer.object!) ?? [];
  history.set(pointer.object!, bytes);
  const start = Number(pointer.offset);
  for (let index = start; index < start + size; index++) {
    bytes[index] |= bits;
    const through = bytes[index] & READ_WRITE;
    const otherwise = bytes[index] >> OTHERWISE_SHIFT;
    if (through && otherwise && (through | otherwise) & WRITE)
      undefinedBehaviour(op, 'it accesses memory that a noalias pointer has to itself');
  }
}
