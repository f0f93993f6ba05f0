import type { Block } from '../../ir/block.js';
import { InsertionPoint } from '../../ir/insertion-point.js';
import { operationsIn } from '../../ir/walk.js';
import { builderBefore, firstReal, recreateCall } from '../cfg/edges.js';
import { Call } from '../ir/call.js';
import { Phi } from '../ir/instructions.js';
import { typeOf } from '../ir/types.js';

/** The intrinsics that can throw. The others cannot, whatever their declarations leave out. */
const THROWING_INTRINSICS = /^llvm\.(experimental\.(gc\.statepoint|patchpoint|stackmap)|wasm\.(re)?throw)/;

/** Whether a call is to an intrinsic that can throw. `routeExceptions` cannot give such a call a handler. */
export function isThrowingIntrinsic(call: Call): boolean {
  return THROWING_INTRINSICS.test(call.calleeName ?? '');
}

/** Sends whatever an inlined body throws to `handler`, where the `invoke` at the end of `home` sent it. */
export function routeExceptions(blocks: readonly Block[], home: Block, handler: Block): void {
  const outerPad = firstReal(handler);
  const entering = Phi.allIn(handler).map((phi) => ({ phi, value: phi.valueFor(home)! }));
  const operations = operationsIn(blocks);

  for (const op of operations) {
    if (op.name === 'landingpad') {
      // The personality decides at the first pad whether anything in the frame will catch.
      for (const clause of outerPad.operands) op.insertOperand(op.operandCount, clause);
      if (outerPad.attribute('cleanup')) op.setAttribute('cleanup', true);
    } else if (op.name === 'call' && mayThrow(Call.of(op)!)) {
      const block = op.block!;
      const next = block.splitBefore(op.next!);
      block.last!.erase();
      recreateCall(op, 'invoke', [next, handler]);
      for (const { phi, value } of entering) phi.addEntry(value, block);
    }
  }

  const resumes = operations.filter((op) => op.name === 'resume');
  if (resumes.length === 0) return;
  // A resumed exception has passed its pad, so it joins the handler after that.
  const body = handler.splitBefore(outerPad.next!);
  const builder = builderBefore(body.first!);
  builder.location = undefined;
  const joins = [...entering.map(({ phi }) => phi.result), outerPad.result].map((defined) => {
    const joined = builder.phi(typeOf(defined));
    defined.replaceAllUsesWith(joined.result);
    joined.addEntry(defined, handler);
    return joined;
  });
  for (const resume of resumes) {
    const values = [...entering.map(({ phi }) => phi.valueFor(home)!), resume.operand(0)];
    joins.forEach((joined, index) => joined.addEntry(values[index], resume.block!));
    builder.at(InsertionPoint.before(resume), () => builder.br(body));
    resume.erase();
  }
}

function mayThrow(call: Call): boolean {
  return call.assembly?.flags.includes('unwind') ?? !(call.hasAttribute('nounwind') || call.isIntrinsic);
}
