import { isMarkedLeaf } from '../../core/stream/leaf.js';
import { catchUp } from '../backlog.js';
import { isProxy, kindOf, type Kind } from '../kinds.js';
import { untrack } from '../raw.js';
import { contentsOf, isSameContents, notedKindOf } from './built-ins.js';
import { valueOf } from './definitions.js';
import { hiddenStateOf } from './hidden-state.js';
import { isCurrent, takeNote, type Note } from './note.js';
import { ignoredKeysOf, type CaptureOptions } from './options.js';
import { Territories, type Territory } from './territories.js';
import { Tape, type Difference, type Visitor } from './tape.js';

/** An object's note or, for a plain one, the position of its entry on the tape. */
export type Noted = Note | number;

/** An object that has state which no note holds, and a phrase for that state. */
interface Unseen {
  readonly raw: object;
  readonly what: string;
}

/** An image may gather as many notes again as it started with, and this many more, before it is worth taking anew. */
const SLACK = 32;
/** While it is narrowed, a common array of this length is compared by its items alone. Any other write to it is a stray one. */
const LONG_ARRAY = 64;

/** The state of each object that can be reached from a root, as the stream of changes knows it. */
export class Image implements Visitor {
  readonly notes = new Map<object, Noted>();
  /** The notes of other libraries' proxies. Such a _view_ may show the state of other objects, and so change with those. */
  readonly views = new Map<object, Note>();
  /** What each Date, buffer and typed array held. */
  readonly contents = new Map<object, ArrayLike<unknown>>();
  /** The first object that was met, and whose writes could not all be taken back. */
  unseen: Unseen | undefined;
  /** The first object that was found written outside the unit which the image was narrowed to. */
  stray: object | undefined;
  private readonly firstSize: number;
  private readonly tape = new Tape();
  /** Objects that changes have written since their notes were taken. */
  private readonly outdated = new Set<object>();
  /** Objects that a new note leads to, and that may have no note yet. */
  private readonly pending: object[] = [];
  private readonly ignore: CaptureOptions['ignore'];
  private readonly ignoredKeys: unknown[];

  /** Set if the image was given units. */
  private readonly territories: Territories | undefined;
  /** With territories, that of the object which is being noted, and that of the holder of each pending one. */
  private holder: Territory | undefined;
  private readonly pendingHolders: Territory[] = [];
  /** That of the one unit which may be written, besides what is common. Undefined while all may. */
  private open: Territory | undefined;

  /** The options also hold for objects that come into reach later. With `units`, it can be narrowed to one of them. */
  constructor(root: object, options: CaptureOptions, units?: readonly object[]) {
    this.territories = units && new Territories(units);
    this.holder = this.territories?.common;
    this.ignore = options.ignore;
    this.ignoredKeys = ignoredKeysOf(options);
    const kind = notedKindOf(root);
    this.noteUnseen(root, kind);
    if (this.unseen !== undefined && this.ignore?.(root)) this.unseen = undefined;
    this.noteNew(root, kind ?? 'object');
    this.explore();
    this.firstSize = this.size;
  }

  /** Whether it has grown so much that many of its notes may be of objects that have left the tree. */
  get isBloated(): boolean {
    return this.size > 2 * this.firstSize + SLACK;
  }

  /** Whether nothing has been written since it was taken. */
  get isCurrent(): boolean {
    const notesHold = [...this.notes, ...this.views].every(([raw, noted]) => this.compare(raw, noted) === null);
    return notesHold && [...this.contents].every(([leaf, before]) => isSameContents(before, contentsOf(leaf)!));
  }

  /** Calls `visit` for each note that raw writes are looked for in. */
  forEachOpen(visit: (noted: Noted, raw: object) => void): void {
    if (this.open === undefined) return this.notes.forEach(visit);
    for (const raw of this.territories!.common) if (!this.isLongAndSame(raw)) this.visitNote(raw, visit);
    for (const raw of this.open) this.visitNote(raw, visit);
  }

  /**
   * From now on, only this unit and what is common may be written or, for anything but a unit, all. It first looks for stray
   * writes in what it opens. The notes must have been refreshed.
   */
  narrowTo(unit: object | undefined): void {
    const { open } = this;
    this.open = unit && this.territories?.ofUnit(unit);
    if (open === undefined || open === this.open) return;
    for (const raw of this.open ?? this.notes.keys()) if (this.isWritten(raw)) this.stray ??= raw;
  }

  /** A change is about to write this object, after which a stray write to it could not be told from that. */
  checkBeforeChange(raw: object): void {
    const { open, territories } = this;
    const isClosed = open !== undefined && !open.has(raw) && !territories!.common.has(raw);
    if (isClosed && !this.outdated.has(raw) && this.isWritten(raw)) this.stray ??= raw;
  }

  private isWritten(raw: object): boolean {
    const noted = this.notes.get(raw);
    return noted !== undefined && this.compare(raw, noted) !== null;
  }

  private visitNote(raw: object, visit: (noted: Noted, raw: object) => void): void {
    const noted = this.notes.get(raw);
    if (noted !== undefined) visit(noted, raw);
  }

  /** The list of units is common, so to read all of its descriptors after each pass would take quadratic time. */
  private isLongAndSame(raw: object): boolean {
    const noted = this.notes.get(raw);
    if (!Array.isArray(raw) || raw.length < LONG_ARRAY || typeof noted !== 'object') return false;
    const isDense = noted.isPlain && noted.keys[raw.length] === 'length';
    return isDense && raw.length === valueOf(noted.values[raw.length]) && hasItems(raw, noted.values);
  }

  private get size(): number {
    return this.notes.size + this.views.size + this.contents.size;
  }

  /** Adds what another image has noted. Notes that are there already must be current. */
  add(other: Image): void {
    for (const raw of [...other.notes.keys(), ...other.views.keys()]) this.include(raw);
    for (const [leaf, contents] of other.contents) this.contents.set(leaf, contents);
  }

  /** Notes one object, if it has no note, and nothing that it leads to. */
  include(raw: object): void {
    const notes = isProxy(raw) ? this.views : this.notes;
    if (notes.has(raw)) return;
    notes.set(raw, takeNote(raw, kindOf(raw) ?? 'object'));
    this.territories?.add(raw, this.territories.common);
  }

  markOutdated(raw: object): void {
    if (this.notes.has(raw) || this.views.has(raw)) this.outdated.add(raw);
  }

  /** Takes the outdated notes again, and notes the objects that those now lead to. */
  refresh(): void {
    this.holder = this.territories?.common;
    if (this.outdated.size > 0) for (const [view, { kind }] of this.views) this.noteView(view, kind);
    for (const raw of this.outdated) {
      if (this.views.has(raw)) continue;
      catchUp(raw);
      const noted = this.notes.get(raw);
      // After a revert, the old note is right again.
      const isRestored = noted !== undefined && this.compare(raw, noted) === null;
      this.holder = this.territories?.ofObject(raw);
      if (!isRestored) this.noteAnew(raw);
    }
    this.outdated.clear();
    this.explore();
  }

  compare(raw: object, noted: Noted): Difference {
    if (typeof noted === 'number') return this.tape.compare(noted, raw);
    return isCurrent(noted) ? null : noted;
  }

  visit(value: unknown, key?: unknown): void {
    if (typeof value !== 'object' || value === null || this.ignoredKeys.includes(key)) return;
    this.pending.push(value);
    if (this.holder !== undefined) this.pendingHolders.push(this.holder);
  }

  private noteNew(raw: object, kind: Kind): void {
    this.holder = this.territories?.add(raw, this.holder!);
    if (isProxy(raw)) this.noteView(raw, kind);
    else this.noteAnew(raw, kind);
  }

  private noteView(view: object, kind: Kind): void {
    this.views.set(view, this.visitAll(takeNote(view, kind)));
  }

  private noteAnew(raw: object, kind: Kind = kindOf(raw) ?? 'object'): void {
    // The tape never shrinks, so an object that is noted over and over must not go there.
    const fitsTape = kind === 'object' && !this.outdated.has(raw);
    const position = fitsTape ? this.tape.append(raw, this) : undefined;
    this.notes.set(raw, position ?? this.visitAll(takeNote(raw, kind)));
  }

  private visitAll(note: Note): Note {
    const { keys, values, members } = note;
    for (let at = 0; at < keys.length; at++) this.visit(valueOf(values[at]), keys[at]);
    for (const member of members ? [...members.keys, ...members.values] : []) this.visit(member);
    return note;
  }

  /** Notes each object that is pending, and all that it leads to. */
  private explore(): void {
    const { notes, views, pending, ignore } = this;
    while (pending.length > 0) {
      const value = pending.pop()!;
      this.holder = this.pendingHolders.pop();
      const raw = notes.has(value) ? value : untrack(value);
      if (notes.has(raw) || views.has(raw)) {
        this.meetAgain(raw);
        continue;
      }
      const kind = notedKindOf(raw);
      if (kind === undefined) {
        this.noteLeaf(raw);
      } else if (!ignore?.(raw)) {
        this.noteUnseen(raw, kind);
        this.noteNew(raw, kind);
      }
    }
  }

  /** What two owners lead to is common, with all that it leads to. */
  private meetAgain(raw: object): void {
    const { territories } = this;
    const isClosed = this.open !== undefined && !this.open.has(raw);
    if (!territories?.share(raw, this.holder!)) return;
    if (isClosed && this.isWritten(raw)) this.stray ??= raw;
    this.holder = territories.common;
    this.visitAll(takeNote(raw, kindOf(raw) ?? 'object'));
  }

  private noteLeaf(leaf: object): void {
    if (isMarkedLeaf(leaf) || this.contents.has(leaf) || this.ignore?.(leaf)) return;
    const contents = contentsOf(leaf);
    if (contents === undefined) this.noteUnseen(leaf, undefined);
    else this.contents.set(leaf, contents);
    // It may have properties besides. To list those of a typed array would list each of its items too.
    if (!ArrayBuffer.isView(leaf)) this.noteNew(leaf, 'object');
  }

  private noteUnseen(raw: object, kind: Kind | undefined): void {
    const what = this.unseen === undefined ? hiddenStateOf(raw, kind) : undefined;
    if (what !== undefined) this.unseen = { raw, what };
  }
}

function hasItems(array: readonly unknown[], items: readonly unknown[]): boolean {
  for (let at = 0; at < array.length; at++)
    if (!Object.is(array[at], items[at]) || array[at] === undefined) return false;
  return true;
}
