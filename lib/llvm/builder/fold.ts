import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf } from '../ir/constants.js';
import { evaluateInstruction } from '../ir/integer-semantics.js';
import { CASTS, INTEGER_BINARY } from '../ir/opcodes.js';
import { typeOf, type IntegerType } from '../ir/types.js';

/**
 * The default folder: integer arithmetic, comparisons, casts and selects whose operands are all constants, at any width.
 * A broken flag, an oversized shift, a division by zero and a poison operand all give poison.
 */
export function foldConstants(op: Operation): Value | undefined {
  for (let index = 0; index < op.operandCount; index++) if (op.operand(index).kind !== 'constant') return undefined;
  return foldAllConstant(op);
}

function foldAllConstant(op: Operation): Value | undefined {
  const { name, operands } = op;
  const integers = operands.map(integerOf);
  const [left] = integers;
  if (name === 'select' && left !== undefined) return operands[left === 0n ? 2 : 1];
  if (!INTEGER_BINARY.has(name) && !CASTS.has(name) && name !== 'icmp' && name !== 'select') return undefined;

  const constants = Constants.of(op.context);
  const type = typeOf(op.result);
  if ((name === 'select' ? operands.slice(0, 1) : operands).some((each) => formOf(each) === 'poison'))
    return constants.poison(type);
  if (integers.includes(undefined)) return undefined;
  const result = evaluateInstruction(op, integers as bigint[]);
  return typeof result === 'bigint' ? constants.integer(type as IntegerType, result) : result && constants.poison(type);
}
