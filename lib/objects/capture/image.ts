import { isMarkedLeaf } from '../../core/stream/leaf.js';
import { catchUp } from '../backlog.js';
import { isProxy, kindOf, type Kind } from '../kinds.js';
import { untrack } from '../raw.js';
import { contentsOf, isSameContents, notedKindOf } from './built-ins.js';
import { valueOf } from './definitions.js';
import { hiddenStateOf } from './hidden-state.js';
import { isCurrent, takeNote, type Note } from './note.js';
import { ignoredKeysOf, type CaptureOptions } from './options.js';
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

/** The state of each object that can be reached from a root, as the stream of changes knows it. */
export class Image implements Visitor {
  readonly notes = new Map<object, Noted>();
  /** The notes of other libraries' proxies. Such a _view_ may show the state of other objects, and so change with those. */
  readonly views = new Map<object, Note>();
  /** What each Date, buffer and typed array held. */
  readonly contents = new Map<object, ArrayLike<unknown>>();
  /** The first object that was met, and whose writes could not all be taken back. */
  unseen: Unseen | undefined;
  private readonly firstSize: number;
  private readonly tape = new Tape();
  /** Objects that changes have written since their notes were taken. */
  private readonly outdated = new Set<object>();
  /** Objects that a new note leads to, and that may have no note yet. */
  private readonly pending: object[] = [];
  private readonly ignore: CaptureOptions['ignore'];
  private readonly ignoredKeys: unknown[];

  /** The options also hold for objects that come into reach later. */
  constructor(root: object, options: CaptureOptions) {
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
    if (!notes.has(raw)) notes.set(raw, takeNote(raw, kindOf(raw) ?? 'object'));
  }

  markOutdated(raw: object): void {
    if (this.notes.has(raw) || this.views.has(raw)) this.outdated.add(raw);
  }

  /** Takes the outdated notes again, and notes the objects that those now lead to. */
  refresh(): void {
    if (this.outdated.size > 0) for (const [view, { kind }] of this.views) this.noteView(view, kind);
    for (const raw of this.outdated) {
      if (this.views.has(raw)) continue;
      catchUp(raw);
      const noted = this.notes.get(raw);
      // After a revert, the old note is right again.
      const isRestored = noted !== undefined && this.compare(raw, noted) === null;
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
    if (typeof value === 'object' && value !== null && !this.ignoredKeys.includes(key)) this.pending.push(value);
  }

  private noteNew(raw: object, kind: Kind): void {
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
      if (notes.has(value)) continue;
      const raw = untrack(value);
      if ((raw !== value && notes.has(raw)) || views.has(raw)) continue;
      const kind = notedKindOf(raw);
      if (kind === undefined) {
        this.noteLeaf(raw);
      } else if (!ignore?.(raw)) {
        this.noteUnseen(raw, kind);
        this.noteNew(raw, kind);
      }
    }
  }

  private noteLeaf(leaf: object): void {
    if (isMarkedLeaf(leaf) || this.contents.has(leaf) || this.ignore?.(leaf)) return;
    const contents = contentsOf(leaf);
    if (contents === undefined) this.noteUnseen(leaf, undefined);
    else this.contents.set(leaf, contents);
    // It may have properties besides. To list those of a typed array would list each of its items too.
    if (!ArrayBuffer.isView(leaf)) this.noteAnew(leaf, 'object');
  }

  private noteUnseen(raw: object, kind: Kind | undefined): void {
    const what = this.unseen === undefined ? hiddenStateOf(raw, kind) : undefined;
    if (what !== undefined) this.unseen = { raw, what };
  }
}
