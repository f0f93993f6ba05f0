import type { CloneMap } from '../ir/clone.js';
import { Operation } from '../ir/operation.js';
import type { Constant } from '../ir/value.js';
import { llvm } from './ir/dialect.js';
import { GlobalVariable, isDiscardable, isInterposable, LlvmFunction } from './ir/globals.js';
import { createModule } from './ir/module.js';
import type { LlvmType, StructType } from './ir/types.js';
import { print } from './syntax/print.js';

const KEPT_BY_MODULE = ['sourceFilename', 'dataLayout', 'triple', 'typeAliases', 'comdats', '!llvm.module.flags'];
const KEPT_BY_DECLARATION = [
  'callingConvention',
  'returnAttributes',
  'functionAttributes',
  'threadLocal',
  'unnamedAddress',
  'align',
  'implicit',
];

/**
 * The text of a module that holds these functions, and declares what they refer to. It takes time in proportion to the
 * functions, not to their module, and changes nothing.
 */
export function extract(functions: readonly Operation[]): string {
  const module = functions[0]?.parent;
  if (!module || !functions.every((op) => op.name === 'function' && op.parent === module)) {
    throw new TypeError('extract() takes one or more functions of one module');
  }
  // The copy uses nothing of the original, so nobody can tell that it was made.
  return module.context.silently(() => {
    const copy = createModule(module.context);
    const { chosen, referenced } = findParts(functions);
    const map: CloneMap = new Map([...chosen, ...referenced].map((op) => [op.result, declarationOf(op).result]));
    const body = copy.regions[0].first!;
    for (const standIn of map.values()) if (standIn.kind !== 'block') standIn.definition!.insertAtEnd(body);
    for (const op of chosen) {
      const standIn = map.get(op.result)!;
      const clone = op.clone(map);
      // Otherwise a compiler could drop it as unused.
      if (isDiscardable(clone)) clone.setAttribute('linkage', undefined);
      if (standIn.kind !== 'block') standIn.definition!.replaceWith(clone);
    }
    const hasDebugInfo = [...chosen].some((op) => op.attribute('!dbg'));
    for (const name of [...KEPT_BY_MODULE, ...(hasDebugInfo ? ['!llvm.dbg.cu'] : [])])
      copy.setAttribute(name, module.attribute(name));
    copy.setAttribute('types', typesUsedBy(print(copy), module));
    return print(copy);
  });
}

/** A function whose block has its address taken cannot be only declared, so it comes along, first. */
function findParts(functions: readonly Operation[]): { chosen: Operation[]; referenced: Operation[] } {
  const chosen = new Set(functions);
  const referenced = new Set<Operation>();
  for (const each of chosen) {
    for (const operand of [each, ...each.walk()].flatMap((op) => op.operands)) {
      for (const node of operand.kind === 'constant' ? (operand as Constant).references : [operand]) {
        if (node.kind === 'block') chosen.add(node.parent!);
        else if (node.block?._symbols) referenced.add(node.definition!);
      }
    }
  }
  const extra = [...chosen].slice(functions.length);
  return { chosen: [...extra, ...new Set(functions)], referenced: [...referenced].filter((op) => !chosen.has(op)) };
}

function declarationOf(op: Operation): Operation {
  const view = LlvmFunction.of(op);
  const type = view?.type ?? (op.attribute('valueType') as LlvmType);
  const variable = GlobalVariable.of(op);
  const initializer =
    variable?.isConstant && !isInterposable(op) ? (variable.initializer as Constant | undefined) : undefined;
  // A plain constant stays, since code may be folded with it.
  const operands = initializer?.references?.length === 0 ? [initializer] : [];
  const attributes = {
    ...Object.fromEntries(KEPT_BY_DECLARATION.map((name) => [name, op.attribute(name)])),
    linkage: op.attribute('linkage') === 'extern_weak' ? 'extern_weak' : undefined,
    preemption: /^(internal|private)$/.test(String(op.attribute('linkage'))) ? 'dso_local' : op.attribute('preemption'),
    ...(type.kind === 'function'
      ? {
          functionType: type,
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
  declaration.result.setName(op.result.name);
  return declaration;
}

/** The module's named structs that `text` needs. Attributes name types in text, so text is what is searched. */
export function typesUsedBy(text: string, module: Operation): StructType[] {
  const types = (module.attribute('types') ?? []) as readonly StructType[];
  const byName = new Map(types.map((type) => [type.text, type]));
  const namesIn = (each: string): string[] => each.match(/%(?:"[^"]*"|[-\w$.]+)/g) ?? [];
  const used = new Set(namesIn(text.replace(/^%\S.* = type [<{o].*$/gm, '')));
  for (const name of used) for (const inner of namesIn(byName.get(name)?.fields?.join() ?? '')) used.add(inner);
  return types.filter((type) => used.has(type.text));
}
