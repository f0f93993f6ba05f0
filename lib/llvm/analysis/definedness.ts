/* Whether a value can be `undef` or poison. Each answer errs towards "it can". */
import type { Argument, Value } from '../../ir/value.js';
import { Call } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { includesAttribute } from '../ir/function-attributes.js';
import { CASTS, INTEGER_BINARY } from '../ir/opcodes.js';

const PLAIN_FORMS: ReadonlySet<string> = new Set(['integer', 'float', 'null', 'zeroinitializer']);
/** An alias is not among these, since it stands for an expression, which may be poison. */
const NEVER_POISON: ReadonlySet<string> = new Set(['freeze', 'alloca', 'global', 'function']);
/** How many instructions deep a value's operands are followed. */
const MAX_DEPTH = 4;

/** Whether a value is surely neither undef nor poison. */
export function isWellDefined(value: Value): boolean {
  if (value.kind === 'constant') return PLAIN_FORMS.has(formOf(value)!);
  if (value.kind === 'argument') return includesAttribute((value as Argument).attribute('attributes'), 'noundef');
  return NEVER_POISON.has(value.definition!.name);
}

/** Arithmetic can make poison, but it gives `undef` bits only if an operand has some. */
export function mayHaveUndefBits(value: Value, depth = 0): boolean {
  const op = value.definition;
  if (isWellDefined(value)) return false;
  if (op === null || depth === MAX_DEPTH) return true;
  if (op.name === 'load') return op.attribute('!noundef') === undefined;
  if (Call.of(op) !== undefined) return !includesAttribute(op.attribute('returnAttributes'), 'noundef');
  const onlyComputes = INTEGER_BINARY.has(op.name) || CASTS.has(op.name) || op.name === 'icmp' || op.name === 'select';
  return !onlyComputes || op.operands.some((operand) => mayHaveUndefBits(operand, depth + 1));
}
