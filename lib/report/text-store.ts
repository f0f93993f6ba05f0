import { toJson } from './page.js';
import { ABSENT, type PartId, type Piece, type StringId, type Version, type VersionId } from './report-data.js';

/** A longer line, such as a large constant or minified code, is shown in pieces. */
const MAX_LINE_LENGTH = 2000;
/** Where a piece may end. */
const WORD_AND_MARK = /[^;,}>\s]{0,200}[^]?/gu;
/** About one word in this many ends a piece. */
const WORDS_PER_PIECE = 13;
const MAX_PIECE_LENGTH = 400;
/** A revert goes back to an earlier text, so this many of each part are recognised. */
const RECENT_TEXTS = 4;
/** A shorter run takes more room than its lines do. */
const MIN_RUN = 3;
const BYTES_PER_PIECE = 7;

/** The texts of a page. Each line is stored once, and each version of a part as its difference from the last. */
export class TextStore {
  readonly versions: Version[] = [];
  /** About how much of the page all this takes. */
  bytes = 0;
  private readonly ids = new Map<string, StringId>();
  private readonly recent = new Map<PartId, { readonly text: string; readonly id: VersionId }[]>();

  get strings(): string[] {
    return [...this.ids.keys()];
  }

  intern(text: string): StringId {
    let id = this.ids.get(text);
    if (id === undefined) {
      id = this.ids.size;
      const json = toJson(text);
      // A line is a slice that keeps the text of its whole function alive, so a copy is stored.
      this.ids.set(JSON.parse(json) as string, id);
      this.bytes += json.length + 1;
    }
    return id;
  }

  /** Stores a text of a part. An empty one says that the part does not exist. */
  add(part: PartId, text: string): VersionId {
    if (text === '') return ABSENT;
    const recent = this.recent.get(part) ?? [];
    const same = recent.find((each) => each.text === text);
    if (same !== undefined) return same.id;
    const base = recent.at(0);
    const pieces = this.encode(linesOf(text), base === undefined ? [] : linesOf(base.text));
    const id = this.versions.length;
    this.versions.push([base?.id ?? ABSENT, pieces]);
    this.bytes += BYTES_PER_PIECE * (pieces.length + 2);
    this.recent.set(part, [{ text, id }, ...recent.slice(0, RECENT_TEXTS - 1)]);
    return id;
  }

  /** It takes linear time, and is no diff: the viewer works those out when they are looked at. */
  private encode(lines: readonly string[], base: readonly string[]): Piece[] {
    const pieces: Piece[] = [];
    const shared = lengthOfRun(lines, 0, base, 0);
    if (shared > 0) pieces.push([0, shared]);
    // Most edits are in one place, and all after it has moved by the same amount.
    const shift = base.length - lines.length;
    let places: Map<string, number> | undefined;
    for (let at = shared; at < lines.length;) {
      let start = at + shift;
      let length = lengthOfRun(lines, at, base, start);
      if (length < MIN_RUN) {
        places ??= new Map(base.map((line, index) => [line, index]));
        start = places.get(lines[at]) ?? base.length;
        length = lengthOfRun(lines, at, base, start);
      }
      if (length >= MIN_RUN) {
        pieces.push([start, length]);
        at += length;
      } else {
        pieces.push(this.intern(lines[at]));
        at++;
      }
    }
    return pieces;
  }
}

function linesOf(text: string): string[] {
  const lines = text.trimEnd().split('\n');
  return lines.some((line) => line.length > MAX_LINE_LENGTH) ? lines.flatMap(piecesOf) : lines;
}

function lengthOfRun(lines: readonly string[], at: number, base: readonly string[], start: number): number {
  let length = 0;
  while (at + length < lines.length && lines[at + length] === base[start + length]) length++;
  return length;
}

/** The words themselves say where a piece ends, so an edit does not move the ends of the pieces after it. */
function piecesOf(line: string): string[] {
  if (line.length <= MAX_LINE_LENGTH) return [line];
  const pieces = [''];
  for (const [word] of line.matchAll(WORD_AND_MARK)) {
    pieces[pieces.length - 1] += word;
    const sum = Array.from(word).reduce((total, character) => total + character.codePointAt(0)!, 0);
    if (sum % WORDS_PER_PIECE === 0 || pieces.at(-1)!.length > MAX_PIECE_LENGTH) pieces.push('');
  }
  return pieces.filter((piece) => piece !== '').map((piece, index) => (index === 0 ? piece : `↪ ${piece}`));
}
