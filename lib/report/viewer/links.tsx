/* The small pieces by which every view names a function, an attempt and an outcome. */
import type { VNode } from 'preact';
import { linkTo, type Address } from './address.js';
import { signed } from './format.js';
import { changeInCost, titleOf, type Attempt, type Fate, type Part } from './history.js';

const MARKS: Readonly<Record<Fate, string>> = {
  kept: '✓',
  reverted: '↶',
  'taken back': '↶',
  failed: '✗',
  unchanged: '·',
  running: '…',
};

export function PartLink({ part }: { part: Part }): VNode {
  return (
    <a class="name" href={linkTo({ function: part.name })} title={part.demangled && `${part.demangled}\n${part.name}`}>
      {part.label}
    </a>
  );
}

export function AttemptLink({ attempt, from = {} }: { attempt: Attempt; from?: Address }): VNode {
  return (
    <a href={linkTo({ ...from, step: String(attempt.number) })}>
      {titleOf(attempt)} on <span class="name">{attempt.part.label}</span>
    </a>
  );
}

export function classOf(fate: Fate): string {
  return fate === 'taken back' ? 'reverted' : fate;
}

export function Mark({ fate }: { fate: Fate }): VNode {
  return (
    <span class={`mark ${classOf(fate)}`} role="img" aria-label={fate}>
      {MARKS[fate]}
    </span>
  );
}

/** It is dimmed if the change did not stay. */
export function CostChange({ attempt }: { attempt: Attempt }): VNode {
  const change = changeInCost(attempt);
  return (
    <span class={attempt.fate === 'kept' ? 'change' : 'change dim'}>{change === undefined ? '' : signed(change)}</span>
  );
}
