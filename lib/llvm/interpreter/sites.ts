/* A call, prepared for many runs. */
import type { Operation } from '../../ir/operation.js';
import type { DataLayout } from '../analysis/data-layout.js';
import { attributeOf } from '../ir/attributes.js';
import type { Call } from '../ir/call.js';
import { formOf } from '../ir/constants.js';
import { typeOf, type LlvmType } from '../ir/types.js';
import { enforce } from './contracts.js';
import { unsupported } from './halt.js';
import { intrinsicRule } from './intrinsics.js';
import { libraryRule } from './library/library.js';
import type { Rule } from './rule.js';
import { signatureOf, termsOf, type Signature, type Terms } from './signatures.js';

export class Site {
  readonly op: Operation;
  readonly terms: Terms;
  readonly argumentTypes: readonly LlvmType[];
  /** Which arguments are written as `null`. */
  readonly literalNulls: readonly boolean[];
  readonly isTail: boolean;
  readonly isResultUsed: boolean;
  /** The text of the inline assembly that it calls. */
  readonly assembly: string | undefined;
  /** What it does if it calls a function of the C library that the module only declares. */
  readonly model: Rule | undefined;
  private last: { readonly heads: readonly Terms[]; readonly signature: Signature } | undefined;

  constructor(call: Call, layout: DataLayout) {
    const { op, assembly } = call;
    const marker = attributeOf(op, 'tail');
    this.op = op;
    this.terms = termsOf(op);
    this.argumentTypes = call.arguments.map(typeOf);
    this.literalNulls = call.arguments.map((each) => formOf(each) === 'null');
    this.isTail = marker === 'tail' || marker === 'musttail';
    this.isResultUsed = op.isUsed;
    this.assembly = assembly && String(call.callee);
    this.model = libraryRule(call, layout);
    // Such assembly has effects whatever the call's attributes say.
    if (assembly?.flags.includes('sideeffect')) this.terms = { ...this.terms, ofFunction: ['nounwind'] };
  }

  /** All that this call promises, together with these heads of its callee. */
  signatureWith(heads: readonly Terms[]): Signature {
    const isKnown =
      this.last?.heads.length === heads.length && heads.every((each, at) => each === this.last!.heads[at]);
    if (!isKnown) this.last = { heads, signature: signatureOf([this.terms, ...heads], this.argumentTypes.length) };
    return this.last!.signature;
  }
}

/** An intrinsic that the interpreter knows is a rule like any instruction. All other calls are the machine's to make. */
export function siteOf(call: Call, layout: DataLayout): { rule: Rule } | { site: Site } {
  if (call.op.name === 'callbr') unsupported(call.op, 'callbr');
  const site = new Site(call, layout);
  const rule = call.isIntrinsic && call.op.name === 'call' ? intrinsicRule(call, layout) : undefined;
  if (rule === undefined) return { site };
  const { op, terms, argumentTypes } = site;
  const hasPromises = terms.ofResult !== undefined || terms.metadata.length > 0 || terms.ofParameters.some(Boolean);
  return {
    rule: !hasPromises
      ? rule
      : (operands, memory) => {
          const { parameters, result } = site.signatureWith([]);
          const given = operands.map((each, at) =>
            at < parameters.length ? enforce(parameters[at], op, argumentTypes[at], each) : each,
          );
          const datum = rule(given, memory);
          return datum === undefined ? datum : enforce(result, op, terms.type.returnType, datum);
        },
  };
}
