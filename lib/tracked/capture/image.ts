import { kindOf } from '../kinds.js';
import { untrack } from '../raw.js';
import { valueOf } from './definitions.js';
import { Note } from './note.js';
import type { CaptureOptions } from './options.js';

/** A note of each object that can be reached from some roots, as the stream of changes knows it. */
export class Image {
  readonly notes = new Map<object, Note>();
  /** Objects that changes have written since their notes were taken. */
  private readonly outdated = new Set<object>();
  /** What the first root left out. It holds for objects that come into reach later. */
  private options: CaptureOptions | undefined;

  /** Notes all that can be reached from `root`. Notes that are there already must be current. */
  add(root: object, options: CaptureOptions): void {
    const reached = this.notes.size === 0 ? this.notes : new Map<object, Note>();
    this.options ??= options;
    explore([this.noteAnew(root, reached)], reached, options);
    if (reached !== this.notes) reached.forEach((note, raw) => this.notes.set(raw, note));
  }

  /** Notes one object, if it has no note. */
  include(raw: object): void {
    if (!this.notes.has(raw)) this.noteAnew(raw, this.notes);
  }

  markOutdated(raw: object): void {
    if (this.notes.has(raw)) this.outdated.add(raw);
  }

  /** Takes the outdated notes again, and notes the objects that those now lead to. */
  refresh(): void {
    const notes = Array.from(this.outdated, (raw) => this.noteAnew(raw, this.notes));
    explore(notes, this.notes, this.options ?? {});
    this.outdated.clear();
  }

  private noteAnew(raw: object, notes: Map<object, Note>): Note {
    const note = new Note(raw, kindOf(raw) ?? 'object');
    notes.set(raw, note);
    return note;
  }
}

/** Adds a note to `notes` for each object that `pending` leads to, and that has none. It empties `pending`. */
function explore(pending: Note[], notes: Map<object, Note>, { ignore, ignoreKeys = [] }: CaptureOptions): void {
  const ignoredKeys = new Set(ignoreKeys.map((key) => (typeof key === 'number' ? String(key) : key)));
  const meet = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || notes.has(value)) return;
    const raw = untrack(value);
    const kind = kindOf(raw);
    if (kind === undefined || (raw !== value && notes.has(raw)) || ignore?.(raw)) return;
    const note = new Note(raw, kind);
    notes.set(raw, note);
    pending.push(note);
  };
  while (pending.length > 0) {
    const { keys, values, members } = pending.pop()!;
    for (let at = 0; at < keys.length; at++) {
      const held = values[at];
      if (typeof held === 'object' && held !== null && !ignoredKeys.has(keys[at] as string)) meet(valueOf(held));
    }
    members?.keys.forEach(meet);
    members?.values.forEach(meet);
  }
}
