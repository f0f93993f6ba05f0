import type { LlvmType } from '../ir/types.js';
import type { Memory } from './memory.js';
import { lanewise, type Datum, type Lane } from './values.js';

/** Runs one instruction. A rule is made once, and reads the IR only then. */
export type Rule = (operands: readonly Datum[], memory: Memory) => Datum | undefined;

/** The same, for one lane of each operand. */
export type LaneRule = (lanes: readonly Lane[], memory: Memory) => Lane;

/** The rule for a result of this type, which may be a vector. */
export function forEachLane(type: LlvmType, rule: LaneRule): Rule {
  if (type.kind !== 'vector') return rule as Rule;
  return (operands, memory) => lanewise(type, operands, (lanes) => rule(lanes, memory));
}
