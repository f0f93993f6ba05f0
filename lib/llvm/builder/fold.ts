import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { Constants, formOf, integerOf } from '../ir/constants.js';
import { evaluateBinary, evaluateCast, evaluateComparison } from '../ir/integer-semantics.js';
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
  const [left, right] = operands.map(integerOf);
  if (name === 'select' && left !== undefined) return operands[left === 0n ? 2 : 1];
  if (!INTEGER_BINARY.has(name) && !CASTS.has(name) && name !== 'icmp' && name !== 'select') return undefined;

  const constants = Constants.of(op.context);
  const type = typeOf(op.result);
  if ((name === 'select' ? operands.slice(0, 1) : operands).some((each) => formOf(each) === 'poison'))
    return constants.poison(type);
  if (left === undefined || (operands.length === 2 && right === undefined) || type.kind !== 'integer') return undefined;
  const { width } = operands[0].type as IntegerType;
  const has = (flag: string): boolean => op.attribute(flag) === true;
  let result;
  if (right === undefined) result = evaluateCast(name, width, type.width, left, has);
  else if (name === 'icmp') result = evaluateComparison(op.attribute('predicate') as string, width, left, right, has);
  else result = evaluateBinary(name, width, left, right, has) ?? 'poison';
  return result === 'poison' ? constants.poison(type) : constants.integer(type, BigInt(result));
}
