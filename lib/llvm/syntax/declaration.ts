import { cachedForContents } from '../../ir/analysis/cache.js';
import { Operation } from '../../ir/operation.js';
import type { Constant } from '../../ir/value.js';
import { attributeOf } from '../ir/attributes.js';
import { llvm } from '../ir/dialect.js';
import { GlobalVariable, hasLocalLinkage, isDeclaration, isInterposable, LlvmFunction } from '../ir/globals.js';
import { travellingName } from '../ir/stand-in-names.js';

const KEPT_BY_DECLARATION = [
  'callingConvention',
  'returnAttributes',
  'functionAttributes',
  'threadLocal',
  'unnamedAddress',
  'align',
  'visibility',
  'section',
  'code_model',
  'implicit',
];

/** A detached declaration that can stand for a global in a part of its module. It is shared, and must not be edited. */
export function declarationOf(op: Operation, { isCodeOnly }: { isCodeOnly: boolean }): Operation {
  const known = cachedForContents(op, declarationOf, () => new Map<string, Operation>());
  // These can differ while the global's contents stay the same.
  const key = `${isCodeOnly} ${isReachedDirectly(op)} ${travellingName(op)}`;
  if (!known.has(key)) known.set(key, createDeclaration(op, isCodeOnly));
  return known.get(key)!;
}

function createDeclaration(op: Operation, isCodeOnly: boolean): Operation {
  const view = LlvmFunction.of(op);
  const type = view?.type ?? attributeOf(op, 'valueType')!;
  const variable = GlobalVariable.of(op);
  const isKnown = variable?.isConstant && !isInterposable(op) && !op.attribute('externallyInitialized');
  const initializer = isKnown ? (variable.initializer as Constant | undefined) : undefined;
  // A plain constant stays, since code may be folded with it.
  const operands = initializer?.references?.length === 0 ? [initializer] : [];
  const keptLinkage = op.attribute('linkage') === 'extern_weak' ? 'extern_weak' : undefined;
  const attributes = {
    ...Object.fromEntries(KEPT_BY_DECLARATION.map((name) => [name, op.attribute(name)])),
    linkage: isCodeOnly && operands.length > 0 ? 'available_externally' : keptLinkage,
    preemption: isReachedDirectly(op) ? 'dso_local' : op.attribute('preemption'),
    dllStorage: op.attribute('dllStorage') === 'dllimport' && operands.length === 0 ? 'dllimport' : undefined,
    ...(type.kind === 'function'
      ? {
          functionType: type,
          // A local function must not be taken for the library's function of the same name.
          ...(hasLocalLinkage(op) && {
            functionAttributes: [...(attributeOf(op, 'functionAttributes') ?? []), 'nobuiltin'],
          }),
          parameterAttributes: type.parameters.map((_, index) => view?.parameterAttributes(index) ?? ''),
        }
      : { valueType: type, constant: op.attribute('constant') }),
  };
  const isFunction = type.kind === 'function';
  const declaration = Operation.create(op.context, llvm, isFunction ? 'function' : 'global', {
    operands,
    attributes,
    resultTypes: [op.result.type],
    regions: isFunction ? 1 : 0,
  });
  declaration.result.initName(travellingName(op));
  return declaration;
}

/** Whether code reaches a global without a table, though it is not marked so. Mach-O lets no definition be overridden. */
function isReachedDirectly(global: Operation): boolean {
  const isMachO = attributeOf(global.parent!, 'dataLayout')?.includes('m:o') === true;
  return hasLocalLinkage(global) || (isMachO && global.attribute('linkage') === undefined && !isDeclaration(global));
}
