/*
 * Turning raw writes into changes. Each object that was written is first put back as it was noted, and its differences
 * are then committed like any edit. So listeners see each change in the state that belongs to it, and wherever a throw
 * ends the work, the log agrees with the state.
 */
import { EditError } from '../../core/stream/edit-error.js';
import { isStackOverflow } from '../../core/stream/held-error.js';
import { spliceArray } from '../array-change.js';
import { entriesOf, type Collection } from '../collection-entries.js';
import { ABSENT, isIndex, PROPERTIES, type Entries, type Properties } from '../entries.js';
import { writeEntry, writeValue } from '../entry-change.js';
import type { Membrane } from '../raw.js';
import { writeSplice } from '../splices.js';
import { contentsOf, isSameContents } from './built-ins.js';
import { Definition, DEFINITIONS, isFixed, PROTOTYPE } from './definitions.js';
import { hunksBetween, memberWrites, propertyWrites, type Hunk } from './differences.js';
import type { Image } from './image.js';
import { isCurrent, isSameNote, takeNote, type Listing, type Note } from './note.js';
import type { Noted } from './notes.js';
import type { Assignment } from './tape.js';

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
    splice: (raw, { index, count, items, swapKind }) => spliceArray(membrane, raw, index, count, items, swapKind),
    entry: (entries, raw, key, held) => writeEntry(membrane, entries, raw, key, held),
  };
}

/** An object that was written, with its assignments or with its notes from before and after. */
type Written =
  | { readonly raw: Properties; readonly assignments: readonly Assignment[] }
  | { readonly raw: Properties; readonly before: Note; readonly after: Note };

/** Some of an image's notes, in one map or several. */
type Notes = readonly ReadonlyMap<object, Noted>[];

/** The objects that were written, and have been put back. */
interface Rewound {
  objects: Written[];
  /** Tells of the first write that could not be taken back. */
  loss?: EditError;
}

/**
 * Puts each object that differs from the image back as it was noted, by raw writes. A view mostly comes back with the
 * objects that it shows, so it is written only for what is left once those are back.
 */
export function rewind(image: Image): Rewound {
  const rewound: Rewound = { objects: [] };
  const changedViews = differencesAmong([image.views], image, rewound).map(([, before]) => before as Note);
  const objects = takeBack(image.openNotes, image, rewound);
  rewound.objects = [...rewindViews(changedViews, objects, image, rewound), ...objects];
  for (const [leaf, before] of image.contents) {
    const after = contentsOf(leaf)!;
    if (isSameContents(before, after)) continue;
    image.contents.set(leaf, after);
    rewound.loss ??= lossOf('a write inside a Date, a URL, a typed array or a buffer', leaf);
  }
  return rewound;
}

function differencesAmong(notes: Notes, image: Image, rewound: Rewound): [Properties, Assignment[] | Note][] {
  const differences: [Properties, Assignment[] | Note][] = [];
  const compare = (noted: Noted, raw: object): void => {
    try {
      const difference = image.compareOpen(raw, noted);
      if (difference !== null) differences.push([raw as Properties, difference]);
    } catch (cause) {
      if (isStackOverflow(cause)) throw cause;
      image.forget(raw);
      rewound.loss ??= Object.assign(lossOf('the writes to a Proxy that can no longer be read', raw), { cause });
    }
  };
  for (const each of notes) each.forEach(compare);
  return differences;
}

/** Puts back those of the objects that differ from their notes, and gives what had been written to them. */
function takeBack(notes: Notes, image: Image, rewound: Rewound): Written[] {
  return differencesAmong(notes, image, rewound).flatMap(([raw, difference]) => {
    const written = Array.isArray(difference) ? unassign(raw, difference) : restore(difference, image, rewound);
    // Where a Proxy is not known for one, it has come back together with its object. One note of the two is enough.
    if (written === null) image.forget(raw);
    return written ?? [];
  });
}

/** Puts back the views that have state of their own. The traps that this runs may write to objects, which is undone. */
function rewindViews(views: readonly Note[], objects: readonly Written[], image: Image, rewound: Rewound): Written[] {
  if (views.length === 0) return [];
  const pairs = views.map((before) => ({
    raw: before.raw as Properties,
    before,
    after: takeNote(before.raw, before.kind),
  }));
  takeBack([new Map(objects.map(({ raw }) => [raw, image.notes.get(raw)!]))], image, rewound);
  return pairs.filter(({ raw, before, after }) => {
    if (isSameNote(before, after) || isCurrent(before)) return false;
    const isBack = rewriteView(after, before);
    const hasSideEffects = takeBack(image.openNotes, image, rewound).length > 0;
    if (isBack && !hasSideEffects) return true;
    rewriteView(takeNote(raw, before.kind), after);
    takeBack(image.openNotes, image, rewound);
    image.markOutdated(raw);
    rewound.loss ??= lossOf('a write to state that is hidden behind a Proxy', raw);
    return false;
  });
}

/** Says whether the view has let itself be written. */
function rewriteView(from: Note, to: Note): boolean {
  try {
    writeDifferences(RAW_PEN, from, to);
  } catch (error) {
    if (isStackOverflow(error)) throw error;
  }
  return isCurrent(to);
}

/** Takes the assignments back. It returns null if the object is back already. */
function unassign(raw: Properties, assignments: readonly Assignment[]): Written | null {
  const [first] = assignments;
  if (Object.is(DEFINITIONS.read(raw, first.key), first.from)) return null;
  // The engine keeps an object's fast layout only if its newest property is deleted first.
  for (let at = assignments.length - 1; at >= 0; at--) {
    const { key, from } = assignments[at];
    if (from === ABSENT) delete raw[key];
    else raw[key] = from;
  }
  return { raw, assignments };
}

/** Makes the object as its note says, as far as that can be done. It returns null if the object is back already. */
function restore(before: Note, image: Image, rewound: Rewound): Written | null {
  const raw = before.raw as Properties;
  const after = takeNote(raw, before.kind);
  if (isSameNote(after, before)) return null;
  writeDifferences(RAW_PEN, after, before);
  if ((before.isPlain && after.isPlain) || isCurrent(before)) return { raw, before, after };
  rewound.loss ??= describeLoss(before, after);
  image.markOutdated(raw);
  return { raw, before: takeNote(raw, before.kind), after };
}

/** Makes the writes again, as changes. Then it throws, if there was one that cannot be taken back. */
export function commitAgain(membrane: Membrane, { objects, loss }: Rewound): void {
  const pen = changePen(membrane);
  membrane.context.batch(() => {
    for (const written of objects) {
      const { raw } = written;
      // Writes that nobody tracked may have changed the order since it was ranked.
      PROPERTIES.rankings.find(raw)?.refresh();
      if ('assignments' in written) {
        for (const { key, to } of written.assignments) writeEntry(membrane, PROPERTIES, raw, key, to);
        continue;
      }
      const { before, after } = written;
      const { rankings } = entriesOf(before.kind);
      if (before.members !== null) rankings.find(before.raw as Collection)?.refresh();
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
    pen.entry(entriesOf(from.kind), raw as Collection, key, value);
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
  return lossOf(what, before.raw);
}

function lossOf(what: string, raw: object): EditError {
  const message = `capture() cannot take back ${what}. All else is recorded. Leave the object out with the option ignore`;
  return new EditError('invalid-argument', message, raw);
}
