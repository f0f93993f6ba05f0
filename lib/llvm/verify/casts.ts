import { scalarOf, type LlvmType } from '../ir/types.js';

/** Whether a conversion can take `from` to `to`. */
export function isValidCast(opcode: string, from: LlvmType, to: LlvmType): boolean {
  const source = scalarOf(from);
  const target = scalarOf(to);
  if (opcode === 'bitcast') return isValidBitcast(from, to);
  if (!sameShape(from, to)) return false;
  const growth = bitsOf(target) - bitsOf(source);
  switch (opcode) {
    case 'trunc':
      return converts(source, target, 'integer', 'integer') && growth < 0;
    case 'zext':
    case 'sext':
      return converts(source, target, 'integer', 'integer') && growth > 0;
    case 'fptrunc':
      return converts(source, target, 'float', 'float') && growth < 0;
    case 'fpext':
      return converts(source, target, 'float', 'float') && growth > 0;
    case 'fptoui':
    case 'fptosi':
      return converts(source, target, 'float', 'integer');
    case 'uitofp':
    case 'sitofp':
      return converts(source, target, 'integer', 'float');
    case 'inttoptr':
      return converts(source, target, 'integer', 'pointer');
    case 'addrspacecast':
      return source.kind === 'pointer' && target.kind === 'pointer' && source.addressSpace !== target.addressSpace;
    default:
      return converts(source, target, 'pointer', 'integer');
  }
}

function converts(source: LlvmType, target: LlvmType, sourceKind: string, targetKind: string): boolean {
  return source.kind === sourceKind && target.kind === targetKind;
}

/** Whether both are scalars, or vectors of one length. */
export function sameShape(left: LlvmType, right: LlvmType): boolean {
  if (left.kind !== 'vector' || right.kind !== 'vector') return left.kind !== 'vector' && right.kind !== 'vector';
  return left.length === right.length && left.scalable === right.scalable;
}

function isValidBitcast(from: LlvmType, to: LlvmType): boolean {
  const source = scalarOf(from);
  const target = scalarOf(to);
  const lanes = (type: LlvmType): number => (type.kind === 'vector' ? type.length : 1);
  if (source.kind === 'pointer' && target.kind === 'pointer')
    return source.addressSpace === target.addressSpace && lanes(from) === lanes(to);
  if (source.kind === 'pointer' || target.kind === 'pointer') return false;
  if (from.kind === 'target' || to.kind === 'target') return true;
  const isScalable = (type: LlvmType): boolean => type.kind === 'vector' && type.scalable;
  return bitsOf(source) * lanes(from) === bitsOf(target) * lanes(to) && isScalable(from) === isScalable(to);
}

function bitsOf(type: LlvmType): number {
  return type.kind === 'integer' || type.kind === 'float' ? type.width : NaN;
}
