/*
 * The text of a function or a global, kept for the next print. How it spells a global, a metadata node or an attribute
 * group can change with no edit to it: one is renamed, say, or another that is printed earlier takes its number. So the
 * text has a hole for each of those, and only an edit to the member itself makes it stale.
 */
import { cachedForContents } from '../../ir/analysis/cache.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Value } from '../../ir/value.js';
import type { AttributeGroup, MetadataNode } from '../ir/metadata.js';

/** What a hole stands for. A value is a global, and a block is one whose address is taken. */
export type Reference = Value | Block | MetadataNode | AttributeGroup;

/** In the text, a hole is the index of its reference between two of these. Names and strings are printed without it. */
const MARK = '\0';

/** Gives the template of a member in one of its forms, and calls `make` if there is none for its present state. */
export type TemplateSource = (
  member: Operation,
  form: string,
  make: () => Template | undefined,
) => Template | undefined;

/** The templates that one printer has made. They go when it does. */
export class KeptText {
  private readonly questionsByManner = new Map<string, Record<string, object>>();

  /** `manner` tells apart the settings under which a module is written. */
  templatesFor(manner: string): TemplateSource {
    const questions = this.questionsByManner.get(manner) ?? {};
    this.questionsByManner.set(manner, questions);
    return (member, form, make) => cachedForContents(member, (questions[form] ??= {}), make);
  }
}

/** Hands out the holes while a member is printed. */
export class Holes {
  private readonly texts = new Map<Reference, string>();
  private count = 0;
  private isSpoilt = false;

  for(reference: Reference): string {
    this.count++;
    let text = this.texts.get(reference);
    if (text === undefined) {
      text = `${MARK}${this.texts.size}${MARK}`;
      this.texts.set(reference, text);
    }
    return text;
  }

  /** Stands for a value of another function, or of none. That can change unheard, so the text will not be kept. */
  spoil(): string {
    this.isSpoilt = true;
    return '';
  }

  /** The template of what has been printed; undefined if it cannot be kept. */
  templateOf(text: string): Template | undefined {
    const pieces = text.split(MARK);
    // An attribute that a user has set is printed as it is, so it may hold the mark.
    const isSound = !this.isSpoilt && pieces.length === 2 * this.count + 1;
    return isSound ? new Template(text, [...this.texts.keys()]) : undefined;
  }
}

/** What fills the holes. */
export interface Speller {
  spell(reference: Reference): string;
  /** Its name or number, which is cheaper to get, and settles its spelling. If it has neither, this is `NaN`. */
  keyOf(reference: Reference): string | number;
}

export class Template {
  /** The text as it was last filled, and the key that each reference had then. */
  private filled: string | undefined;
  private keys: readonly (string | number)[] = [];

  constructor(
    private readonly text: string,
    /** In the order in which the printer first meets them, which is the order in which new ones get their numbers. */
    private readonly references: readonly Reference[],
  ) {}

  fill(speller: Speller): string {
    const { references, keys, filled } = this;
    if (filled !== undefined && references.every((each, index) => speller.keyOf(each) === keys[index])) return filled;
    const spellings = references.map((each) => speller.spell(each));
    const newKeys = references.map((each) => speller.keyOf(each));
    const pieces = this.text.split(MARK);
    for (let index = 1; index < pieces.length; index += 2) pieces[index] = spellings[Number(pieces[index])];
    this.filled = pieces.join('');
    this.keys = newKeys;
    return this.filled;
  }
}
