/*
 * Turning raw writes into changes. Each object that was written is first put back as it was noted, and its differences
 * are then committed like any edit. So listeners see each change in the state that belongs to it, and wherever a throw
 * ends the work, the log agrees with the state.
 */
import { EditError } from '../../stream/edit-error.js';
import { isStackOverflow } from '../../stream/held-error.js';
import { spliceArray } from '../array-change.js';
import type { Collection } from '../collection-entries.js';
import { ABSENT, isIndex, PROPERTIES, type Entries, type Properties } from '../entries.js';
import { writeEntry, writeValue } from '../entry-change.js';
import type { Membrane } from '../raw.js';
import { writeSplice } from '../splices.js';
import { Definition, DEFINITIONS, isFixed, PROTOTYPE } from './definitions.js';
import { hunksBetween, memberWrites, propertyWrites, type Hunk } from './differences.js';
import type { Image } from './image.js';
import { Note, type Listing } from './note.js';

/** An array with more holes than this is compared key by key, like an object. */
const MAX_HOLES = 10_000;

/** One way to write the differences: raw, or as changes. */
interface Pen {
  prototype(raw: object, prototype: object | null): void;
  splice(raw: unknown[], hunk: Hunk): void;
  entry<Container extends object>(entries: Entries<Container>, raw: Container, key: unknown, held: unknown): void;
}

const RAW_PEN: Pen = {
  prototype: (raw, prototype) => void Reflect.setPrototypeOf(raw, prototype),
  splice: (raw, hunk) => writeSplice(raw, { ...hunk, hasShifted: false }),
  entry: (entries, raw, key, held) => entries.overwrite(raw, key, held),
};

function changePen(membrane: Membrane): Pen {
  return {
    prototype: (raw, prototype) => writeValue(membrane, PROTOTYPE, raw, '__proto__', prototype),
    splice: (raw, { index, count, items, isMove }) => spliceArray(membrane, raw, index, count, items, isMove),
    entry: (entries, raw, key, held) => writeEntry(membrane, entries, raw, key, held),
  };
}

/** The objects that were written, and have been put back. */
export interface Rewound {
  readonly objects: (readonly [before: Note, after: Note])[];
  /** Tells of the first write that could not be taken back. */
  loss?: EditError;
}

/** Puts each object that differs from the image back as it was noted, by raw writes. */
export function rewind(image: Image): Rewound {
  const rewound: Rewound = { objects: [] };
  const written: Note[] = [];
  for (const note of image.notes.values()) {
    try {
      if (!note.isCurrent()) written.push(note);
    } catch (cause) {
      if (isStackOverflow(cause)) throw cause;
      image.notes.delete(note.raw);
      rewound.loss ??= Object.assign(lossOf('the writes to a Proxy that can no longer be read', note), { cause });
    }
  }

  for (const before of written) {
    const after = new Note(before.raw, before.kind);
    // A user's own Proxy of an object has come back together with that object.
    if (after.equals(before)) {
      image.notes.delete(before.raw);
      continue;
    }
    writeDifferences(RAW_PEN, after, before);
    if ((before.isPlain && after.isPlain) || before.isCurrent()) {
      rewound.objects.push([before, after]);
      continue;
    }
    rewound.loss ??= describeLoss(before, after);
    image.markOutdated(before.raw);
    rewound.objects.push([new Note(before.raw, before.kind), after]);
  }
  return rewound;
}

/** Makes the writes again, as changes. Then it throws, if there was one that cannot be taken back. */
export function commitAgain(membrane: Membrane, { objects, loss }: Rewound): void {
  const pen = changePen(membrane);
  membrane.context.batch(() => {
    for (const [before, after] of objects) {
      // Writes that nobody tracked may have changed the order since it was ranked.
      DEFINITIONS.rankings.find(before.raw as Properties)?.refresh();
      if (before.members !== null) before.entries.rankings.find(before.raw as Collection)?.refresh();
      writeDifferences(pen, before, after);
    }
  });
  if (loss !== undefined) throw loss;
}

/** The object is as `from` says, and is written until it is as `to` says. */
function writeDifferences(pen: Pen, from: Note, to: Note): void {
  const { raw } = from;
  if (from.prototype !== to.prototype) pen.prototype(raw, to.prototype);
  const fromList = asList(from);
  const toList = fromList && asList(to);
  if (fromList && toList) {
    for (const hunk of hunksBetween(fromList.items, toList.items))
      pen.splice(raw as unknown[], { ...hunk, items: withHoles(hunk.items) });
  }
  const writes = fromList && toList ? propertyWrites(fromList, toList) : propertyWrites(from, to);
  // Assignment is several times faster than defining a property.
  const properties = from.isPlain && to.isPlain && from.kind !== 'array' ? PROPERTIES : DEFINITIONS;
  for (const [key, held] of writes) pen.entry(properties, raw as Properties, key, held);
  if (from.members === null || to.members === null) return;
  for (const [key, value] of memberWrites(from.members, to.members))
    pen.entry(from.entries, raw as Collection, key, value);
}

/** An array's items, with `ABSENT` for each hole, and a listing of its other properties. */
interface List extends Listing {
  readonly items: readonly unknown[];
}

/** Undefined unless it is an array that can be spliced. */
function asList({ kind, isExtensible, keys, values }: Note): List | undefined {
  if (kind !== 'array' || !isExtensible) return undefined;
  // The indices come first, and then `length`.
  const count = keys.indexOf('length');
  const { value: length, writable } = (values[count] as Definition).descriptor as { value: number; writable: boolean };
  if (!writable || length - count > MAX_HOLES) return undefined;
  const items = new Array<unknown>(length).fill(ABSENT);
  for (let at = 0; at < count; at++) {
    if (Definition.is(values[at])) return undefined;
    items[count === length ? at : Number(keys[at])] = values[at];
  }
  return { items, keys: keys.slice(count + 1), values: values.slice(count + 1) };
}

function withHoles(items: readonly unknown[]): unknown[] {
  const holey = new Array<unknown>(items.length);
  for (let at = 0; at < items.length; at++) if (items[at] !== ABSENT) holey[at] = items[at];
  return holey;
}

function describeLoss(before: Note, after: Note): EditError {
  const fixed = after.keys.findLast((key, at) => isFixed(after.values[at]) && !isIndex(key)) ?? 'an index';
  const what =
    before.isExtensible && after.isExtensible
      ? `a write to an object whose property '${String(fixed)}' is not configurable`
      : 'that an object was frozen or sealed, or lost a property while it was closed to new ones';
  return lossOf(what, before);
}

function lossOf(what: string, { raw }: Note): EditError {
  const message = `capture() cannot take back ${what}. All else is recorded. Leave the object out with the option ignore`;
  return new EditError('invalid-argument', message, raw);
}
