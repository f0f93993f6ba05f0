/* A module, prepared for many runs. It must not be edited while they last. */
import { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import { Call } from '../ir/call.js';
import { integerOf, type LlvmConstant } from '../ir/constants.js';
import type { LlvmFunction } from '../ir/globals.js';
import { MemoryAccess } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';
import { parseType } from '../syntax/type-reader.js';
import type { Effects } from './calls-in-progress.js';
import { contractOf, effectsOf, type Contract } from './contracts.js';
import { unsupported } from './halt.js';
import { checkType, ruleOf, type Rule } from './instructions.js';
import { intrinsicRule } from './intrinsics.js';
import { POINTER_WIDTH } from './values.js';

/** An instruction, with all that need not be looked up again each time that it runs. */
export interface Instruction {
  /** For a call, its arguments. */
  readonly operands: readonly Value[];
  /** Undefined for what the machine runs itself. */
  readonly rule: Rule | undefined;
  readonly isVolatile: boolean;
  readonly call?: Call;
  /** The function that a direct call names. */
  readonly callee?: LlvmFunction;
}

/** All that a function and one call to it promise. */
export interface Signature {
  readonly callee: LlvmFunction;
  readonly isTail: boolean;
  readonly parameters: readonly Contract[];
  readonly result: Contract;
  readonly effects: Effects;
  readonly willReturn: boolean;
  readonly neverReturns: boolean;
  /** Why this call of this function is undefined, if it is. */
  readonly mismatch: string | undefined;
}

export class Code {
  readonly layout: DataLayout;
  /** What each variable starts with, once a run has found that to be plain bytes. */
  readonly initialBytes = new Map<Operation, readonly number[]>();
  private readonly instructions = new Map<Operation, Instruction>();
  private readonly signatures = new Map<Operation, Signature>();
  private readonly expressions = new Map<LlvmConstant, Rule>();

  constructor(readonly module: Operation) {
    this.layout = DataLayout.of(module);
  }

  /** Stops the run if the module's memory is not like the interpreter's. */
  checkTarget(): void {
    const { module, layout } = this;
    if (attributeOf(module, 'dataLayout')?.split('-').includes('E')) unsupported(module, 'big-endian memory');
    const isNarrow = (layout.indexWidth(0) ?? POINTER_WIDTH) !== POINTER_WIDTH;
    if (isNarrow && [...module.walk()].some(dependsOnAddressWidth))
      unsupported(module, 'addresses that are not 64 bits wide');
  }

  instructionOf(op: Operation): Instruction {
    let instruction = this.instructions.get(op);
    if (instruction === undefined) {
      instruction = this.prepare(op);
      this.instructions.set(op, instruction);
    }
    return instruction;
  }

  /** `site` is a call or, for a call from outside, the function itself. */
  signatureOf(site: Operation, callee: LlvmFunction): Signature {
    let signature = this.signatures.get(site);
    if (signature?.callee.op !== callee.op) {
      signature = describeCall(Call.of(site), callee);
      this.signatures.set(site, signature);
    }
    return signature;
  }

  /** The rule of a constant expression, which is that of the instruction that is spelt alike. */
  ruleOfExpression(expression: LlvmConstant, user: Operation): Rule {
    let rule = this.expressions.get(expression);
    if (rule === undefined) {
      const [, head, source] = /^([\w ]+) \((?:(.*), )?$/.exec(expression.opening) ?? unsupported(user, 'inrange');
      const [name, ...flags] = head.split(' ');
      if (name.endsWith('cmp') || name.endsWith('value')) unsupported(user, `a constant ${name}`);
      const attributes = {
        ...Object.fromEntries(flags.map((flag) => [flag, true])),
        sourceType: source === undefined ? undefined : parseType(this.module, source),
      };
      const init = { operands: expression.elements, attributes, resultTypes: [expression.type] };
      rule = ruleOf(Operation.create(user.context, user.dialect, name, init), this.layout);
      this.expressions.set(expression, rule);
    }
    return rule;
  }

  private prepare(op: Operation): Instruction {
    const call = Call.of(op);
    if (op.traits.debug || call?.calleeName === 'llvm.experimental.noalias.scope.decl')
      return { operands: [], rule: () => undefined, isVolatile: false };
    const operands = call?.arguments ?? op.operands;
    for (const value of [...operands, ...op.results]) checkType(op, typeOf(value));
    const isVolatile = op.attribute('volatile') === true;
    if (call === undefined) {
      const isMachines = op.name === 'alloca' || op.traits.terminator;
      return { operands, rule: isMachines ? undefined : ruleOf(op, this.layout), isVolatile };
    }
    const { calleeName: name = '', calledFunction: callee } = call;
    const rule = name.startsWith('llvm.') ? intrinsicRule(op, name) : undefined;
    return { operands, rule, isVolatile: name.startsWith('llvm.mem') && integerOf(operands[3]) !== 0n, call, callee };
  }
}

/** Offsets that stay within an allocation are the same at any width. Only the bits of a pointer are not. */
function dependsOnAddressWidth(op: Operation): boolean {
  if (op.name === 'inttoptr' || op.name === 'ptrtoint') return true;
  return MemoryAccess.of(op)?.type.kind === 'pointer';
}

function describeCall(call: Call | undefined, callee: LlvmFunction): Signature {
  const holders = call ? [call.op, callee.op] : [callee.op];
  const ofArguments = call && attributeOf(call.op, 'parameterAttributes');
  const has = (name: string): boolean => callee.hasAttribute(name) || call?.hasAttribute(name) === true;
  const conventionOf = (op: Operation): string => attributeOf(op, 'callingConvention') ?? 'ccc';
  const marker = call && attributeOf(call.op, 'tail');
  const ofResult = holders.map((each) => attributeOf(each, 'returnAttributes'));
  let mismatch: string | undefined;
  if (call && call.type !== callee.type) mismatch = `it calls ${callee.type} as ${call.type}`;
  if (call && conventionOf(call.op) !== conventionOf(callee.op))
    mismatch = "its calling convention is not the callee's";
  const parameters = Array.from({ length: call?.argumentCount ?? callee.parameters.length }, (_, index) =>
    contractOf([ofArguments?.[index], callee.parameterAttributes(index)]),
  );
  // LLVM declares both pointers of `memcpy` as `noalias`, and yet allows them to be equal.
  if (callee.name?.startsWith('llvm.memcpy')) for (const each of parameters) each.isNoalias = false;
  return {
    callee,
    isTail: marker === 'tail' || marker === 'musttail',
    parameters,
    result: contractOf(ofResult, call?.op),
    effects: effectsOf(...holders),
    willReturn: has('willreturn'),
    neverReturns: has('noreturn'),
    mismatch,
  };
}
