/* The envelope of a journal, and how it numbers its input. docs/reference/journal.md describes it, and later releases must read it. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { Context } from '../../core/stream/context.js';
import type { Block } from '../block.js';
import type { Dialect } from '../dialect.js';
import type { Operation } from '../operation.js';
import { blocksOf, operationsIn } from '../walk.js';

export const FORMAT = 'rewind-ir-journal';
export const VERSION = 2;
/** How many hexadecimal digits of its digest a line ends in. */
const CHECK_LENGTH = 8;

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** A tag, and its fields. */
export type Entry = readonly [string, ...Json[]];

/** How a journal writes a dialect's types, constants and metadata. Each dialect exports its `journalCodec`. */
export interface JournalCodec {
  /** The dialect whose modules it can write. A journal replays only with a codec of the same dialect. */
  readonly dialect: Dialect;
  /** @internal */
  print(module: Operation): string;
  /** @internal The immutable objects of the input whose identity matters, in a fixed order. */
  objectsOf(module: Operation): object[];
  /** @internal */
  encode(object: object, refer: (part: object) => number): Entry;
  /** @internal The parts that may lead back to the object, which are written after it. */
  encodeBody?(object: object, refer: (part: object) => number): Json | undefined;
  /** @internal Undefined for a tag that is not the dialect's. */
  decode(entry: Entry, find: (id: Json) => object, context: Context): object | undefined;
  /** @internal */
  decodeBody?(object: object, body: Json, find: (id: Json) => object): void;
}

/** A journal that is damaged, or that is not for this input or this release. */
export class JournalError extends Error {
  /** Always `JournalError`. */
  override readonly name = 'JournalError';

  /** @internal */
  constructor(
    /** From 1. */
    readonly line: number,
    /** The cause alone, without the line's number. */
    readonly reason: string,
  ) {
    super(`line ${line} of the journal: ${reason}`);
  }
}

const digest = (text: string): string => bytesToHex(sha256(utf8ToBytes(text)));
const checkOf = (json: string): string => digest(json).slice(0, CHECK_LENGTH);

export function fingerprintOf(text: string): string {
  return `sha256:${digest(text)}`;
}

/** The line for an object, which ends in a check of all that stands before it. */
export function seal(record: Json): string {
  const open = JSON.stringify(record).slice(0, -1);
  return `${open},"check":"${checkOf(open)}"}\n`;
}

export function isSealed(line: string): boolean {
  const at = line.lastIndexOf(',"check":"');
  return at > 0 && line.slice(at) === `,"check":"${checkOf(line.slice(0, at))}"}`;
}

/** @internal Everything in the input that a journal can refer to, by its number, and the input's fingerprint. */
export function surveyInput(module: Operation, codec: JournalCodec): { objects: object[]; fingerprint: string } {
  const operations = [module, ...operationsIn(blocksOf(module))];
  const withArguments = (block: Block): object[] => [block, ...block.arguments];
  const objects = operations
    .flatMap((op) => [op, ...op.results, ...op.regions, ...blocksOf(op).flatMap(withArguments)])
    .concat(codec.objectsOf(module));
  // The text groups globals by kind, and so does not show the order that they are numbered in.
  const outline = operations.filter((op) => op.parent === module).map((op) => op.name);
  return { objects, fingerprint: fingerprintOf(`${objects.length} ${outline.join(' ')}\n${codec.print(module)}`) };
}
