import { isMarkedLeaf } from '../../core/stream/leaf.js';
import { catchUp } from '../backlog.js';
import { isProxy, kindOf, type Kind } from '../kinds.js';
import { untrack } from '../raw.js';
import { contentsOf, isSameContents, notedKindOf } from './built-ins.js';
import { valueOf } from './definitions.js';
import { hiddenStateOf } from './hidden-state.js';
import { isCurrent, looksCurrent, takeNote, type Note } from './note.js';
import { Notes, type Noted, type Territory } from './notes.js';
import { ignoredKeysOf, type CaptureOptions } from './options.js';
import { Tape, type Difference, type Visitor } from './tape.js';

/** An object that has state which no note holds, and a phrase for that state. */
interface Unseen {
  readonly raw: object;
  readonly what: string;
}

/** An image may gather as many notes again as it started with, and this many more, before it is worth taking anew. */
const SLACK = 32;
/**
 * The list of units is common, so to read each descriptor of it after each pass would take quadratic time. While the image is
 * narrowed, a common array of this length is compared by its values. What only a descriptor shows is then a stray write.
 */
const LONG_ARRAY = 64;

/** The state of each object that can be reached from a root, as the stream of changes knows it. */
export class Image implements Visitor {
  readonly notes: Notes;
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

  /** The territory of the object that is being noted, and that of the holder of each pending one. */
  private holder: Territory;
  private readonly pendingHolders: Territory[] = [];
  /** That of the one unit which may be written, besides what is common. Undefined while all may. */
  private open: Territory | undefined;

  /** The options also hold for objects that come into reach later. With `units`, it can be narrowed to one of them. */
  constructor(root: object, options: CaptureOptions, units: readonly object[] = []) {
    this.notes = new Notes(units);
    this.holder = this.notes.common;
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
    const notesHold = [...this.notes.territories, this.views].every((notes) => this.firstWritten(notes) === undefined);
    return notesHold && [...this.contents].every(([leaf, before]) => isSameContents(before, contentsOf(leaf)!));
  }

  /** The notes that raw writes are looked for in. */
  get openNotes(): Territory[] {
    if (this.open === undefined) return this.notes.territories;
    return [this.notes.common, this.open];
  }

  /**
   * From now on, only this unit and what is common may be written or, for anything but a unit, all. It first looks for stray
   * writes in what it opens. The notes must have been refreshed.
   */
  narrowTo(unit: object | undefined): void {
    const { open } = this;
    this.open = unit && this.notes.ofUnit(unit);
    if (open === undefined || open === this.open) return;
    const opened = this.open === undefined ? this.notes.territories : [this.open];
    for (const territory of opened) this.stray ??= this.firstWritten(territory);
  }

  /** A change is about to write this object, after which a stray write to it could not be told from that. */
  checkBeforeChange(raw: object): void {
    if (this.isClosed(raw) && !this.outdated.has(raw) && this.isWritten(raw)) this.stray ??= raw;
  }

  private isClosed(raw: object): boolean {
    return this.open !== undefined && !this.open.has(raw) && !this.notes.common.has(raw);
  }

  private isWritten(raw: object): boolean {
    const noted = this.notes.get(raw);
    return noted !== undefined && this.compare(raw, noted) !== null;
  }

  private firstWritten(notes: ReadonlyMap<object, Noted>): object | undefined {
    for (const [raw, noted] of notes) if (this.compare(raw, noted) !== null) return raw;
    return undefined;
  }

  private get size(): number {
    return this.notes.size + this.views.size + this.contents.size;
  }

  /** Adds what another image, which has no units, has noted. Notes that are there already must be current. */
  add(other: Image): void {
    for (const raw of [...other.notes.common.keys(), ...other.views.keys()]) this.include(raw);
    for (const [leaf, contents] of other.contents) this.contents.set(leaf, contents);
  }

  /** Notes one object, if it has no note, and nothing that it leads to. */
  include(raw: object): void {
    if (this.notes.has(raw) || this.views.has(raw)) return;
    const notes = isProxy(raw) ? this.views : this.notes.common;
    notes.set(raw, takeNote(raw, kindOf(raw) ?? 'object'));
  }

  forget(raw: object): void {
    this.notes.delete(raw);
    this.views.delete(raw);
  }

  markOutdated(raw: object): void {
    if (this.notes.has(raw) || this.views.has(raw)) this.outdated.add(raw);
  }

  /** Takes the outdated notes again, and notes the objects that those now lead to. */
  refresh(): void {
    this.holder = this.notes.common;
    if (this.outdated.size > 0) for (const [view, { kind }] of this.views) this.noteView(view, kind);
    for (const raw of this.outdated) {
      if (this.views.has(raw)) continue;
      catchUp(raw);
      const noted = this.notes.get(raw);
      // After a revert, the old note is right again.
      const isRestored = noted !== undefined && this.compare(raw, noted) === null;
      this.holder = this.notes.territoryOf(raw);
      if (!isRestored) this.noteAnew(raw);
    }
    this.outdated.clear();
    this.explore();
  }

  compare(raw: object, noted: Noted): Difference {
    if (typeof noted === 'number') return this.tape.compare(noted, raw);
    return isCurrent(noted) ? null : noted;
  }

  /** As `compare`, but it takes only a quick look at a long common array while the image is narrowed. */
  compareOpen(raw: object, noted: Noted): Difference {
    const isLong = this.open !== undefined && typeof noted === 'object' && isLongArray(raw);
    return isLong && this.notes.common.has(raw) && looksCurrent(noted) ? null : this.compare(raw, noted);
  }

  visit(value: unknown, key?: unknown): void {
    if (typeof value !== 'object' || value === null || this.ignoredKeys.includes(key)) return;
    this.pending.push(value);
    this.pendingHolders.push(this.holder);
  }

  private noteNew(raw: object, kind: Kind): void {
    if (isProxy(raw)) return this.noteView(raw, kind);
    this.holder = this.notes.claim(raw, this.holder);
    this.noteAnew(raw, kind);
  }

  private noteView(view: object, kind: Kind): void {
    this.views.set(view, this.visitAll(takeNote(view, kind)));
  }

  private noteAnew(raw: object, kind: Kind = kindOf(raw) ?? 'object'): void {
    // The tape never shrinks, so an object that is noted over and over must not go there.
    const fitsTape = (kind === 'object' || (kind === 'array' && !isLongArray(raw))) && !this.outdated.has(raw);
    const position = fitsTape ? this.tape.append(raw, this) : undefined;
    this.holder.set(raw, position ?? this.visitAll(takeNote(raw, kind)));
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
      this.holder = this.pendingHolders.pop()!;
      const raw = untrack(value);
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
    const wasClosed = this.isClosed(raw);
    if (!this.notes.share(raw, this.holder)) return;
    if (wasClosed && this.isWritten(raw)) this.stray ??= raw;
    this.holder = this.notes.common;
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

function isLongArray(raw: object): boolean {
  return Array.isArray(raw) && raw.length >= LONG_ARRAY;
}
