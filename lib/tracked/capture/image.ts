import { catchUp } from '../backlog.js';
import { kindOf, type Kind } from '../kinds.js';
import { untrack } from '../raw.js';
import { contentsOf, isError } from './built-ins.js';
import { valueOf } from './definitions.js';
import { isCurrent, takeNote, type Note } from './note.js';
import type { CaptureOptions } from './options.js';
import { Tape, type Difference, type Visitor } from './tape.js';

/** An object's note or, for a plain one, the position of its entry on the tape. */
type Noted = Note | number;

/** The state of each object that can be reached from a root, as the stream of changes knows it. */
export class Image implements Visitor {
  readonly notes = new Map<object, Noted>();
  /** What each Date, buffer and typed array held. */
  readonly contents = new Map<object, ArrayLike<number>>();
  private readonly tape = new Tape();
  /** Objects that changes have written since their notes were taken. */
  private readonly outdated = new Set<object>();
  /** Objects that a new note leads to, and that may have no note yet. */
  private readonly pending: object[] = [];
  private readonly ignore: CaptureOptions['ignore'];
  private readonly ignoredKeys: unknown[];

  /** The options also hold for objects that come into reach later. */
  constructor(root: object, { ignore, ignoreKeys = [] }: CaptureOptions) {
    this.ignore = ignore;
    this.ignoredKeys = ignoreKeys.map((key) => (typeof key === 'number' ? String(key) : key));
    this.noteAnew(root);
    this.explore();
  }

  /** Adds what another image has noted. Notes that are there already must be current. */
  add(other: Image): void {
    for (const raw of other.notes.keys()) this.include(raw);
    for (const [leaf, contents] of other.contents) this.contents.set(leaf, contents);
  }

  /** Notes one object, if it has no note, and nothing that it leads to. */
  include(raw: object): void {
    if (!this.notes.has(raw)) this.notes.set(raw, takeNote(raw, kindOf(raw) ?? 'object'));
  }

  markOutdated(raw: object): void {
    if (this.notes.has(raw)) this.outdated.add(raw);
  }

  /** Takes the outdated notes again, and notes the objects that those now lead to. */
  refresh(): void {
    for (const raw of this.outdated) {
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
    const { notes, pending, ignore } = this;
    while (pending.length > 0) {
      const value = pending.pop()!;
      if (notes.has(value)) continue;
      const raw = untrack(value);
      if (raw !== value && notes.has(raw)) continue;
      const kind = kindOf(raw) ?? (isError(raw) ? 'object' : undefined);
      if (kind === undefined) this.noteContents(raw);
      else if (!ignore?.(raw)) this.noteAnew(raw, kind);
    }
  }

  private noteContents(leaf: object): void {
    const contents = this.contents.has(leaf) ? undefined : contentsOf(leaf);
    if (contents !== undefined && !this.ignore?.(leaf)) this.contents.set(leaf, contents);
  }
}
