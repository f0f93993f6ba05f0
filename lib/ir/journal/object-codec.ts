/* Journals of a user's own objects. docs/reference/journal.md describes the entries. */
import { checkOptions } from '../../core/options.js';
import type { Context } from '../../core/stream/context.js';
import { definitionBehind, type ChangeDefinition } from '../../core/stream/custom-change.js';
import { contextOf } from '../../objects/contexts.js';
import { untrack } from '../../objects/raw.js';
import { fingerprintOf } from './format.js';
import { ObjectDecoder } from './object-decoder.js';
import { ObjectEncoder } from './object-encoder.js';
import type { JournalSubject } from './subject.js';

/** How a journal writes a tree of your own objects. */
export interface ObjectCodec {
  /** Tells it from the codec of a dialect. */
  readonly kind: 'objects';
  /** @internal */
  open(root: object): JournalSubject;
}

/** Options of `objectCodec`. */
export interface ObjectCodecOptions {
  /** The classes whose instances it may write. They go by their names or, in an object, by its keys. No constructor is run. */
  readonly classes?: readonly Constructor[] | Readonly<Record<string, Constructor>>;
  /** The functions from `defineChange` whose changes it may write. */
  readonly changes?: readonly ((context: Context, data: never) => void)[];
}

/** A class. */
export type Constructor = abstract new (...args: never[]) => object;

/** @internal What both directions know of a codec. */
export interface Vocabulary {
  readonly prototypes: ReadonlyMap<string, object>;
  readonly changes: ReadonlyMap<string, CustomKind>;
}

/** @internal */
export interface CustomKind {
  readonly definition: ChangeDefinition<unknown>;
  make(context: Context, data: unknown): void;
}

/** For `JournalWriter` and `replayJournal`, on a root that `track` gave, or that has been given to `capture` or `captureProgram`. */
export function objectCodec(options: ObjectCodecOptions = {}): ObjectCodec {
  checkOptions('objectCodec()', options, ['classes', 'changes']);
  const { classes = [], changes = [] } = options;
  const named: [string, Constructor][] = Array.isArray(classes)
    ? classes.map((each: Constructor) => [each?.name, each])
    : Object.entries(classes);
  if (!named.every(([name, each]) => typeof each === 'function' && name !== ''))
    throw new TypeError('the classes of objectCodec() must be classes that have names');
  const kinds = changes.map((make): [string, CustomKind] => {
    const definition = definitionBehind(make);
    if (definition === undefined) throw new TypeError('the changes of objectCodec() must be what defineChange() gave');
    return [`${definition.kind} ${definition.target}`, { definition, make: make as CustomKind['make'] }];
  });
  const vocabulary = {
    prototypes: uniqueMap(named.map(([name, { prototype }]) => [name, prototype as object])),
    changes: uniqueMap(kinds),
  };
  return { kind: 'objects', open: (root) => open(root, vocabulary) };
}

function uniqueMap<Item>(entries: readonly (readonly [string, Item])[]): Map<string, Item> {
  const repeated = entries.find(([name], index) => entries.findIndex(([other]) => other === name) !== index);
  if (repeated !== undefined) throw new TypeError(`objectCodec() was given two things that are called ${repeated[0]}`);
  return new Map(entries);
}

/** The input is numbered as if it had just been written, and the fingerprint is of that. */
function open(given: object, vocabulary: Vocabulary): JournalSubject {
  const context = contextOf(given);
  if (context === undefined)
    throw new TypeError(
      'a journal of objects must know their context: give it track(context, root), also for a tree that is captured',
    );
  const root = untrack(given);
  const { objects, entries } = new ObjectEncoder(root, vocabulary, []).survey();
  return {
    context,
    dialect: 'objects',
    fingerprint: fingerprintOf(JSON.stringify(entries)),
    createEncoder: () => new ObjectEncoder(root, vocabulary, objects),
    createDecoder: () => new ObjectDecoder(context, vocabulary, objects),
  };
}
