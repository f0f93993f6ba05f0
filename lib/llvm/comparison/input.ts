/*
 * An input is all that a function finds: its arguments, the memory that it reads, and what its calls return. Each of those
 * values has a place, and comes into being when it is first read, so that its type is known. It follows from the input's
 * seed, unless a search has set it.
 */
import { ADDRESS_LIMIT, type Addresses } from '../interpreter/addresses.js';
import { byteOf } from '../interpreter/memory.js';
import { hash } from '../interpreter/noise.js';
import type { Choice, Need, Unknowns } from '../interpreter/sources.js';
import { keptTo, styleOf, usualValue, type Style } from './usual-values.js';

export interface Input {
  readonly seed: number;
  /** Which of the fixed openings gives its arguments, if one does. */
  readonly opening?: number;
  /** By their places. */
  readonly values: ReadonlyMap<number, bigint>;
  /** How many instructions the old code may run on it. */
  readonly stepLimit: number;
}

/** What all the inputs of one function draw their values from. */
export interface Palette {
  readonly addresses: Addresses;
  /** The integers that the function compares with. */
  readonly constants: readonly bigint[];
}

/** The place of memory is its address. All other places lie above those, this far apart. */
const ROOM = 2 ** 20;
const WORD = 8;
const BYTE: Need = { kind: 'integer', width: 8 };

/** An input as far as it has been read. The old and the new code share one, so they find the same. */
export class Scene implements Unknowns {
  /** In the order in which they were made. */
  readonly choices: Choice[] = [];
  readonly style: Style;
  /** For each word, the choice that has made each of its bytes. */
  private readonly words = new Map<number, (Choice | undefined)[]>();
  private readonly labels = new Map<number, string>();

  constructor(
    readonly input: Input,
    readonly palette: Palette,
    fixed?: Partial<Style>,
  ) {
    this.style = { ...styleOf(input.seed, { isWild: input.opening !== undefined }), ...fixed };
  }

  decide(place: number, need: Need, hint?: bigint): Choice {
    const size = Math.ceil(need.width / 8);
    let free = 0;
    while (free < size && this.choiceAt(place + free) !== undefined) free++;
    if (free === size) return this.choiceAt(place)!;
    const given = this.input.values.get(place) ?? (this.style.takesHints ? hint : undefined);
    return this.add(place, need, given ?? this.usualAt(place, need));
  }

  /** As `decide`, but the value is `usual` unless a search has set it. */
  decideAs(place: number, need: Need, usual: bigint): Choice {
    return this.choiceAt(place) ?? this.add(place, need, this.input.values.get(place) ?? usual);
  }

  isDecided(place: number): boolean {
    return this.choiceAt(place) !== undefined;
  }

  byteAt(place: number): number {
    const choice = this.choiceAt(place) ?? this.decide(place, BYTE);
    return byteOf(choice.value, place - choice.place);
  }

  placeFor(label: string, turn = 0): number {
    const start = ADDRESS_LIMIT + hash(label, turn) * ROOM;
    this.labels.set(start, label);
    return start + ROOM / 2;
  }

  /** What `placeFor` was told of a place, and how far that is from the one that it gave. Undefined for an address. */
  labelOf(place: number): { label: string; offset: number } | undefined {
    const start = place - (place % ROOM);
    const label = this.labels.get(start);
    return label === undefined ? undefined : { label, offset: place - start - ROOM / 2 };
  }

  private choiceAt(place: number): Choice | undefined {
    const at = place % WORD;
    return this.words.get(place - at)?.[at];
  }

  private add(place: number, need: Need, bits: bigint): Choice {
    const value = need.kind === 'pointer' ? BigInt.asUintN(need.width, bits) : BigInt.asIntN(need.width, bits);
    const choice: Choice = { kind: 'choice', place, need, value };
    this.choices.push(choice);
    let word: (Choice | undefined)[] | undefined;
    for (let each = place; each < place + Math.ceil(need.width / 8); each++) {
      const at = each % WORD;
      if (word === undefined || at === 0) word = this.wordAt(each - at);
      word[at] ??= choice;
    }
    return choice;
  }

  private wordAt(start: number): (Choice | undefined)[] {
    let word = this.words.get(start);
    if (word === undefined) {
      word = new Array<Choice | undefined>(WORD);
      this.words.set(start, word);
    }
    return word;
  }

  private usualAt(place: number, need: Need): bigint {
    const random = hash(this.input.seed, place);
    const partner =
      need.kind === 'pointer' && this.style.pairsPointers ? this.partnerOf(place, need, random) : undefined;
    return (
      partner ??
      keptTo(need, usualValue(need, { place, random, style: this.style, palette: this.palette }), place, this.palette)
    );
  }

  /** Pointers that lie side by side are often the start and the end of one thing. */
  private partnerOf(place: number, { width }: Need, random: number): bigint | undefined {
    const size = width / 8;
    const distance = 16 * ((random >>> 4) % 4);
    for (const direction of random % 4 === 0 ? [] : [1, -1]) {
      const neighbour = this.choiceAt(place - direction * size);
      if (neighbour?.need.kind === 'pointer' && neighbour.value > distance)
        return neighbour.value + BigInt(direction * distance);
    }
    return undefined;
  }
}
