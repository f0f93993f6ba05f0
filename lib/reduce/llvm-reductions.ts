/* Each keeps to LLVM's own rules where our verifier does not know them, so that a test sees IR that LLVM accepts. */
import type { Block } from '../ir/block.js';
import { eraseBlocks, eraseOperations } from '../ir/erase.js';
import type { Operation } from '../ir/operation.js';
import type { Value } from '../ir/value.js';
import {
  builderBefore,
  firstReal,
  forgetEdge,
  hasAddressTaken,
  recreateCall,
  replaceTerminator,
} from '../llvm/cfg/edges.js';
import { foldPhis, mergeWithPredecessor } from '../llvm/cfg/joins.js';
import { typesUsedBy } from '../llvm/extract.js';
import { Call } from '../llvm/ir/call.js';
import { Constants, isGlobal } from '../llvm/ir/constants.js';
import { GlobalVariable, LlvmFunction, membersOf, moduleOf } from '../llvm/ir/globals.js';
import { PADS, POISON_FLAGS } from '../llvm/ir/opcodes.js';
import { typeOf } from '../llvm/ir/types.js';
import { print } from '../llvm/syntax/print.js';
import { dropAttributes, eachOf, reduction, type Reduction } from './reduction.js';

const definitions = (module: Operation): LlvmFunction[] =>
  LlvmFunction.allIn(module).filter((each) => each.entry !== null);
const blocks = (module: Operation): Block[] => definitions(module).flatMap((each) => each.blocks);
const instructions = (module: Operation): Operation[] => blocks(module).flatMap((block) => block.operations);
const isSpecial = (op: Operation): boolean => op.results[0]?.name?.startsWith('llvm.') === true;
const callsIntrinsic = (op: Operation): boolean => Call.of(op)?.calleeName?.startsWith('llvm.') === true;
const isReplaceable = (value: Value): boolean => !/^(token|metadata|target)$/.test(typeOf(value).kind);
const isAttachment = (name: string): boolean => name[0] === '!';

function standInFor(value: Value): Value {
  const constants = Constants.of(value.context);
  // A lifetime marker takes an alloca or poison, and nothing else.
  return value.definition?.name === 'alloca' || !isReplaceable(value)
    ? constants.poison(typeOf(value))
    : constants.zero(typeOf(value));
}

function dropUses(op: Operation): void {
  if (op.isUsed) op.result.replaceAllUsesWith(standInFor(op.result));
}

function removeAttributes(op: Operation, test: (name: string) => boolean): void {
  for (const name of op.attributes.keys()) if (test(name)) op.setAttribute(name, undefined);
}

function makeDeclaration(op: Operation): void {
  if (op.name === 'function') {
    const view = LlvmFunction.of(op)!;
    op.setAttribute('functionType', view.type);
    op.setAttribute(
      'parameterAttributes',
      view.parameters.map((_, index) => view.parameterAttributes(index)),
    );
    eraseBlocks(view.blocks);
  }
  while (op.operandCount > 0) op.removeOperand(0);
  removeAttributes(op, (name) => isAttachment(name) || /^(linkage|comdat|operandRoles|dllStorage)$/.test(name));
}

function removeBlocks(group: readonly Block[]): void {
  const doomed = new Set(group);
  for (const predecessor of new Set(group.flatMap((block) => block.predecessors))) {
    if (doomed.has(predecessor)) continue;
    const terminator = predecessor.last!;
    const target = terminator.successors.find((each) => !doomed.has(each) && !PADS.has(firstReal(each).name)) ?? null;
    if (terminator.name !== 'invoke') replaceTerminator(terminator, target);
    else {
      const builder = builderBefore(terminator);
      for (const each of terminator.successors) if (each !== target) forgetEdge(predecessor, each);
      recreateCall(terminator, 'call', []);
      void (target ? builder.br(target) : builder.unreachable());
    }
  }
  for (const block of group) for (const next of block.successors) if (!doomed.has(next)) forgetEdge(block, next);
  for (const block of group) block.operations.forEach(dropUses);
  eraseBlocks(group);
}

/** Joins a block to the code before it: to its predecessor or, if nothing reaches it, to the entry. */
function straighten(block: Block): void {
  foldPhis(block);
  const entry = block.region!.first!;
  if (!block.isUsed && entry.successors.length === 0 && !PADS.has(firstReal(block).name)) {
    const end = entry.last!;
    builderBefore(end).br(block);
    end.erase();
  }
  mergeWithPredecessor(block);
}

function stripDebugInfo({ op: root }: LlvmFunction): void {
  for (const op of [root, ...root.walk()]) {
    if (op.traits.debug) op.erase();
    else removeAttributes(op, (name) => /^!(dbg|llvm\.loop|DIAssignID|heapallocsite)$/.test(name));
  }
}

/** With typed pointers, a signature is part of the function's type, which its users know. */
const mayChangeSignature = ({ op }: LlvmFunction): boolean => !op.isUsed || !moduleOf(op)!.attribute('typedPointers');

function isOptional(name: string, op: Operation): boolean {
  if (op.name === 'module') {
    const hasDebugInfo = (): boolean => membersOf(op).some((each) => each.attribute('!dbg'));
    if (name === '!llvm.dbg.cu' || name === '!llvm.module.flags') return !hasDebugInfo();
    return isAttachment(name) || /^(sourceFilename|dataLayout|triple|assembly|summary)$/.test(name);
  }
  if (name === '!dbg') return op.name === 'global';
  if (name === 'parameterAttributes')
    return (
      !/elementtype|immarg|swifterror|inalloca|preallocated/.test(String(op.attribute(name))) &&
      op.attribute('tail') !== 'musttail'
    );
  if (name === 'align') return op.attribute('ordering') === undefined;
  if (name === 'linkage') return !isSpecial(op);
  return (
    isAttachment(name) ||
    (POISON_FLAGS as readonly string[]).includes(name) ||
    /^(functionAttributes|returnAttributes|preemption|visibility|unnamedAddress|section|comdat|tail|volatile)$/.test(
      name,
    )
  );
}

/** What frees the most comes first, since each later test then has less to print and to read. */
export const LLVM_REDUCTIONS: readonly Reduction[] = [
  reduction(
    'unreferenced metadata',
    (module) => ['metadata', 'attributeGroups'].filter((name) => module.attribute(name)),
    // Without its table, the printer writes only what is referred to.
    (names, module) => names.forEach((name) => module.setAttribute(name, undefined)),
  ),
  reduction('function bodies', (module) => definitions(module).map((each) => each.op), eachOf(makeDeclaration)),
  reduction(
    'initializers',
    (module) => membersOf(module).filter((op) => GlobalVariable.of(op)?.initializer && !isSpecial(op)),
    eachOf(makeDeclaration),
  ),
  reduction('unused globals', (module) => membersOf(module).filter((op) => !op.isUsed), eraseOperations),
  reduction('debug information', definitions, eachOf(stripDebugInfo)),
  dropAttributes((name, op) => op.name === 'module' && isOptional(name, op)),
  reduction(
    'blocks',
    (module) => blocks(module).filter((block) => block.previous !== null && !hasAddressTaken(block)),
    removeBlocks,
  ),
  reduction(
    'instructions',
    (module) =>
      instructions(module).filter(
        (op) => !op.traits.terminator && !PADS.has(op.name) && op.results.every(isReplaceable),
      ),
    eachOf((op) => {
      dropUses(op);
      op.erase();
    }),
  ),
  reduction(
    'branches',
    (module) =>
      blocks(module)
        .map((block) => block.last!)
        .filter((op) => op.name === 'switch' || (op.name === 'br' && op.operandCount > 0)),
    eachOf((op) => replaceTerminator(op, op.successor(0))),
  ),
  reduction('jumps', (module) => blocks(module).filter((block) => block.previous !== null), eachOf(straighten)),
  reduction(
    'operands',
    (module) =>
      instructions(module).flatMap((op) =>
        op.operands.flatMap((value, index) => {
          const isCallee = Call.of(op)?.callee === value;
          const isFixed =
            value.kind === 'constant' || (isGlobal(value) && callsIntrinsic(op)) || !isReplaceable(value) || isCallee;
          return isFixed ? [] : [[op, index] as const];
        }),
      ),
    eachOf(([op, index]) => op.setOperand(index, standInFor(op.operand(index)))),
  ),
  reduction(
    'instructions into arguments',
    (module) =>
      instructions(module).filter(
        (op) =>
          op.isUsed &&
          !op.traits.terminator &&
          !PADS.has(op.name) &&
          op.name !== 'alloca' &&
          isReplaceable(op.result) &&
          mayChangeSignature(LlvmFunction.of(op.parent)!),
      ),
    eachOf((op) => op.replaceWith(op.block!.region!.first!.addArgument(op.result.type))),
  ),
  reduction(
    'arguments',
    (module) =>
      definitions(module)
        .filter(mayChangeSignature)
        .flatMap((each) => each.parameters.filter(isReplaceable)),
    eachOf((argument) => {
      argument.replaceAllUsesWith(standInFor(argument));
      argument.erase();
    }),
  ),
  dropAttributes(isOptional),
  reduction(
    'attributes of arguments',
    (module) =>
      definitions(module).flatMap((each) => each.parameters.filter((parameter) => parameter.attribute('attributes'))),
    eachOf((argument) => argument.setAttribute('attributes', undefined)),
  ),
  reduction(
    'unused types',
    (module) => (module.attribute('types') ? [module] : []),
    eachOf((module) => module.setAttribute('types', typesUsedBy(print(module), module))),
  ),
];
