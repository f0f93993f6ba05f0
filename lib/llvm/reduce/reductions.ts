/* Each keeps to `constraints.ts`, so that a test sees IR that LLVM accepts. */
import { EditError } from '../../core/stream/edit-error.js';
import type { Block } from '../../ir/block.js';
import { eraseBlocks, eraseOperations } from '../../ir/erase.js';
import { dropAttributes, eachOf, reduction, type IrReduction } from '../../ir/language/ir-reductions.js';
import type { Operation } from '../../ir/operation.js';
import { wordSet } from '../../ir/text/words.js';
import type { Value } from '../../ir/value.js';
import {
  builderBefore,
  firstReal,
  forgetEdge,
  hasAddressTaken,
  recreateCall,
  replaceTerminator,
} from '../cfg/edges.js';
import { foldPhis, mergeWithPredecessor } from '../cfg/joins.js';
import { Call } from '../ir/call.js';
import { Constants } from '../ir/constants.js';
import { GlobalVariable, isDeclaration, LlvmFunction, membersOf } from '../ir/globals.js';
import { PADS } from '../ir/opcodes.js';
import { typeOf } from '../ir/types.js';
import { print } from '../syntax/print.js';
import { typesUsedBy } from '../syntax/used-types.js';
import {
  hasFixedParameters,
  hasLostStatepoint,
  hasOptionalAttributes,
  isAttachment,
  isErasable,
  isFixedOperand,
  isJoinable,
  isOptional,
  isReplaceable,
  isSpecial,
  mayGainParameters,
  mayLoseParameters,
  mustStayDefined,
  returnsTailCall,
} from './constraints.js';

const OF_DEFINITIONS_ONLY = wordSet('linkage comdat operandRoles dllStorage');
const DEBUG_ATTACHMENTS = wordSet('!dbg !llvm.loop !DIAssignID !heapallocsite');

const definitions = (module: Operation): LlvmFunction[] =>
  LlvmFunction.allIn(module).filter((each) => each.entry !== null);
const blocks = (module: Operation): Block[] => definitions(module).flatMap((each) => each.blocks);
const instructions = (module: Operation): Operation[] => blocks(module).flatMap((block) => block.operations);

const unusedIn = (module: Operation): Operation[] => membersOf(module).filter((op) => !op.isUsed);
const isDefinedFunction = (op: Operation): boolean => op.name === 'function' && !isDeclaration(op);
const isPad = (block: Block): boolean => PADS.has(firstReal(block).name);

function standInFor(value: Value): Value {
  const constants = Constants.of(value.context);
  // A lifetime marker takes an alloca or poison, and nothing else.
  return value.definition?.name === 'alloca' ? constants.poison(typeOf(value)) : constants.zero(typeOf(value));
}

function dropUses(value: Value): void {
  if (value.isUsed) value.replaceAllUsesWith(standInFor(value));
}

/** Ends an attempt, which is then taken back untested. */
function giveUp(reason: string): never {
  throw new EditError('invalid-argument', reason);
}

function removeAttributes(op: Operation, test: (name: string) => boolean): void {
  for (const name of op.attributes.keys()) if (test(name)) op.setAttribute(name, undefined);
}

function makeDeclaration(op: Operation): void {
  if (op.name === 'function') {
    const view = LlvmFunction.of(op)!;
    op.setAttribute('functionType', view.type);
    const attributes = view.parameters.map((_, index) => view.parameterAttributes(index));
    op.setAttribute('parameterAttributes', attributes);
    eraseBlocks(view.blocks);
  }
  while (op.operandCount > 0) op.removeOperand(0);
  removeAttributes(op, (name) => isAttachment(name) || OF_DEFINITIONS_ONLY.has(name));
}

function removeBlocks(group: readonly Block[]): void {
  const doomed = new Set(group);
  const neighbours = new Set(
    group.flatMap((block) => [block, ...block.predecessors]).flatMap((each) => each.successors),
  );
  for (const predecessor of new Set(group.flatMap((block) => block.predecessors))) {
    if (doomed.has(predecessor)) continue;
    const terminator = predecessor.last!;
    const target = terminator.successors.find((each) => !doomed.has(each) && !isPad(each)) ?? null;
    if (terminator.name !== 'invoke') replaceTerminator(terminator, target);
    else {
      const builder = builderBefore(terminator);
      for (const each of terminator.successors) if (each !== target) forgetEdge(predecessor, each);
      recreateCall(terminator, 'call', []);
      if (target) builder.br(target);
      else builder.unreachable();
    }
  }
  for (const block of group) for (const next of block.successors) if (!doomed.has(next)) forgetEdge(block, next);
  for (const op of group.flatMap((block) => block.operations)) {
    if (!op.isUsed || op.result.users.every((user) => doomed.has(user.block!))) continue;
    if (!isReplaceable(op.result)) giveUp('a value that nothing can stand in for is still used');
    dropUses(op.result);
  }
  eraseBlocks(group);
  if ([...neighbours].some((block) => !block.erased && hasLostStatepoint(block)))
    giveUp('a landing pad has lost its statepoint');
}

/** Joins a block to the code before it: to its predecessor or, if nothing reaches it, to the entry. */
function straighten(block: Block): void {
  foldPhis(block);
  const entry = block.region!.first!;
  const mayGoOn = entry.successors.length === 0 && !returnsTailCall(entry.last!);
  if (!block.isUsed && mayGoOn && !isPad(block)) {
    const end = entry.last!;
    builderBefore(end).br(block);
    end.erase();
  }
  mergeWithPredecessor(block);
}

function stripDebugInfo({ op: root }: LlvmFunction): void {
  for (const op of [root, ...root.walk()]) {
    if (op.traits.debug) op.erase();
    else removeAttributes(op, (name) => DEBUG_ATTACHMENTS.has(name));
  }
}

/** What frees the most comes first, since each later test then has less to print and to read. */
export const LLVM_REDUCTIONS: readonly IrReduction[] = [
  reduction(
    'unreferenced metadata',
    (module) => ['metadata', 'attributeGroups'].filter((name) => module.attribute(name)),
    // Without its table, the printer writes only what is referred to.
    (names, module) => names.forEach((name) => module.setAttribute(name, undefined)),
  ),
  {
    ...reduction(
      'function bodies',
      (module) => membersOf(module).filter((op) => isDefinedFunction(op) && !mustStayDefined(op)),
      eachOf(makeDeclaration),
    ),
    isOneUsuallyNeeded: true,
  },
  reduction(
    'initializers',
    (module) =>
      membersOf(module).filter((op) => GlobalVariable.of(op)?.initializer && !isSpecial(op) && !mustStayDefined(op)),
    eachOf(makeDeclaration),
  ),
  // The function that a test needs often has no caller. So definitions are tried apart, and the rest go in one test.
  reduction('unused globals', (module) => unusedIn(module).filter((op) => !isDefinedFunction(op)), eraseOperations),
  reduction('unused functions', (module) => unusedIn(module).filter(isDefinedFunction), eraseOperations),
  reduction('debug information', definitions, eachOf(stripDebugInfo)),
  dropAttributes((name, op) => op.name === 'module' && isOptional(name, op)),
  reduction(
    'blocks',
    (module) => blocks(module).filter((block) => block.previous !== null && !hasAddressTaken(block)),
    removeBlocks,
  ),
  reduction(
    'instructions',
    (module) => instructions(module).filter(isErasable),
    eachOf((op) => {
      op.results.forEach(dropUses);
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
  reduction('jumps', (module) => blocks(module).filter(isJoinable), eachOf(straighten)),
  reduction(
    'operands',
    (module) =>
      instructions(module).flatMap((op) =>
        op.operands.flatMap((value, index) => {
          const isFixed = value.kind === 'constant' || Call.of(op)?.callee === value || isFixedOperand(op, index);
          return isFixed ? [] : [[op, index] as const];
        }),
      ),
    eachOf(([op, index]) => op.setOperand(index, standInFor(op.operand(index)))),
  ),
  reduction(
    'instructions into arguments',
    (module) =>
      definitions(module)
        .filter(mayGainParameters)
        .flatMap((each) => each.blocks)
        .flatMap((block) => block.operations)
        .filter((op) => op.isUsed && op.name !== 'alloca' && isErasable(op)),
    eachOf((op) => op.replaceWith(op.block!.region!.first!.addArgument(op.result.type))),
  ),
  reduction(
    'arguments',
    (module) =>
      definitions(module)
        .filter(mayLoseParameters)
        .flatMap((each) => each.parameters.filter(isReplaceable)),
    eachOf((argument) => {
      dropUses(argument);
      argument.erase();
    }),
  ),
  dropAttributes(isOptional),
  reduction(
    'attributes of arguments',
    (module) =>
      definitions(module)
        .filter((each) => !hasFixedParameters(each))
        .flatMap((each) => each.parameters.filter(hasOptionalAttributes)),
    eachOf((argument) => argument.setAttribute('attributes', undefined)),
  ),
  reduction(
    'unused types',
    (module) => (module.attribute('types') ? [module] : []),
    eachOf((module) => module.setAttribute('types', typesUsedBy(print(module), module))),
  ),
];
