/* What a new signature does to the attributes of a function and of its calls. */
import type { Operation } from '../../ir/operation.js';
import { keyOf, removeFunctionAttribute, withoutAttributes } from '../ir/function-attributes.js';
import type { LlvmFunction } from '../ir/globals.js';
import { POISON_FLAGS } from '../ir/opcodes.js';
import { scalarOf, typeOf } from '../ir/types.js';
import { droppedParametersOf, type SignatureChange } from './change.js';

/** These name parameters by their places, or say what the result has to do with them. */
const ABOUT_THE_SIGNATURE = ['allocsize', 'allockind', '"alloc-family"', '"vector-function-abi-variant"'];
/** These say what a function does to memory, or what it does through one parameter. */
const ABOUT_MEMORY = [
  'memory',
  'readnone',
  'readonly',
  'writeonly',
  'argmemonly',
  'inaccessiblememonly',
  'inaccessiblemem_or_argmemonly',
  'speculatable',
  'initializes',
];
/** These say whether a parameter can get out of the function. */
const ABOUT_ESCAPE = ['nocapture', 'captures'];
/** The attachments of a call that hold whatever it returns. */
const ABOUT_THE_PLACE = ['!dbg', '!prof', '!llvm.loop'];

/** The attributes that one change would make untrue. It is worked out before the function is edited. */
export class OutdatedAttributes {
  private readonly ofFunction = [...ABOUT_THE_SIGNATURE];
  private readonly ofParameters: string[] = [];
  private readonly gainsParameter: boolean;

  constructor(
    fn: LlvmFunction,
    private readonly change: SignatureChange,
  ) {
    const gained = (change.parameters ?? []).filter((each) => typeof each !== 'number');
    const restored = droppedParametersOf(fn, change).filter((each) => each.isUsed);
    this.gainsParameter = gained.length > 0;
    // When a pointer comes or goes, the body reaches memory in other ways than before. An aggregate may hold a pointer.
    const types = [...gained.map((each) => each.type), ...restored.map(typeOf)];
    if (types.some((type) => !['integer', 'float'].includes(scalarOf(type).kind))) {
      this.ofFunction.push(...ABOUT_MEMORY);
      this.ofParameters.push(...ABOUT_MEMORY, ...ABOUT_ESCAPE, 'noalias');
    }
    if (change.result !== undefined) this.ofParameters.push('returned');
    if (change.result?.returned !== undefined) this.ofParameters.push(...ABOUT_ESCAPE);
  }

  /** Takes them off the function or a call to it, apart from those of parameters, and sets those of a new result. */
  dropFrom(op: Operation): void {
    for (const key of this.ofFunction) removeFunctionAttribute(op, key);
    op.setAttribute('!callback', undefined);
    // A tail call promises not to touch its caller's stack, which a new argument may point into.
    if (this.gainsParameter && op.attribute('tail') === 'tail') op.setAttribute('tail', undefined);

    const { result } = this.change;
    if (result === undefined) return;
    op.setAttribute('returnAttributes', result.attributes || undefined);
    if (op.name === 'function') return;
    const attachments = [...op.attributes.keys()].filter((name) => name[0] === '!' && !ABOUT_THE_PLACE.includes(name));
    for (const name of [...POISON_FLAGS, ...attachments]) op.setAttribute(name, undefined);
  }

  /** The text of the attributes of a kept parameter or argument, without them. */
  dropFromParameter(text: string): string {
    return withoutAttributes(text, (each) => this.ofParameters.includes(keyOf(each) ?? ''));
  }
}
