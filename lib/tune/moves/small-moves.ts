/* The small moves of `tune`. Each says beside its code why it keeps the meaning of the program. */
import { convention, dropTail } from './calls.js';
import { framePointer, minsize, schedule, weigh } from './hints.js';
import { copy, hoist, reorder, reorderBlocks, reorderPhis, sink } from './placement.js';
import type { Move } from './random-edit.js';
import { pin, rebase, share } from './registers.js';
import { commute, dropFlags, invert, regroup, restate } from './spelling.js';

/** To add a move, write it and list it here. */
export const MOVES: readonly Move[] = [
  minsize,
  convention,
  framePointer,
  schedule,
  rebase,
  weigh,
  copy,
  sink,
  hoist,
  pin,
  share,
  reorder,
  reorderPhis,
  reorderBlocks,
  commute,
  invert,
  regroup,
  restate,
  dropFlags,
  dropTail,
];
