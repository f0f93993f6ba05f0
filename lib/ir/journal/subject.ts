/* What a journal is of: a module, or a tree of a user's own objects. The envelope knows no more of it than this. */
import type { Change } from '../../core/stream/change.js';
import type { Context } from '../../core/stream/context.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import { Operation } from '../operation.js';
import { Decoder } from './decoder.js';
import { Encoder } from './encoder.js';
import { surveyInput, type Entry, type JournalCodec } from './format.js';
import type { ObjectCodec } from './object-codec.js';

export interface JournalSubject {
  readonly context: Context;
  /** What the header calls its kind. */
  readonly dialect: string;
  readonly fingerprint: string;
  /** It knows the input, and all that the decoder has made so far. */
  createEncoder(): ChangeEncoder;
  createDecoder(): ChangeDecoder;
}

export interface ChangeEncoder {
  /** Those of a step's changes that belong in the journal. They are in place. */
  select(changes: readonly Change[]): Change[];
  /** Whether a change of an undo or a redo stands for one that was selected. Undefined if that cannot be told. */
  wasSelected(change: Change): boolean | undefined;
  /** Call it in the state just before the change. */
  add(change: Change): void;
  /** Call it in the state after the last. It gives the entries, and how many changes they make. */
  take(): { entries: Entry[]; changeCount: number };
}

export interface ChangeDecoder {
  /** The caller reverts if this throws. */
  applyStep(entries: readonly Entry[]): void;
}

export function subjectOf(root: object, codec: JournalCodec | ObjectCodec): JournalSubject {
  if (codec !== null && typeof codec === 'object' && 'open' in codec) return codec.open(root);
  if (!(root instanceof Operation) || root.dialect !== codec?.dialect || typeof codec.encode !== 'function')
    throw new TypeError(
      "a journal needs a module and the journalCodec that 'rewind-ir/llvm' or 'rewind-ir/mlir' exports, or a tracked tree and an objectCodec(). For operations of your own, use defineDialect",
    );
  const { objects, fingerprint } = surveyInput(root, codec);
  return {
    context: root.context,
    dialect: codec.dialect.name,
    fingerprint,
    createEncoder: () => moduleEncoder(new Encoder(codec, objects)),
    createDecoder: () => new Decoder(root.context, codec, objects),
  };
}

function moduleEncoder(encoder: Encoder): ChangeEncoder {
  let added = 0;
  return {
    select: (changes) => changes.filter(isIrChange),
    wasSelected: isIrChange,
    add(change) {
      encoder.add(change as IrChange);
      added++;
    },
    take() {
      const changeCount = added;
      added = 0;
      return { entries: encoder.take(), changeCount };
    },
  };
}
