/*
 * Where things lie. The addresses that fit in 32 bits, or in a narrower pointer, are cut into sixteen zones. A global that
 * two runs share has one address in both, and so has each place that an input's pointers can lead to.
 */
import type { DataLayout } from '../analysis/data-layout.js';
import { hash } from './noise.js';

const ZONE_COUNT = 16;
/** These two start at odd places, away from the round numbers that programs have for their hardware. */
const NAMED_ZONE = 5.37;
const PRIVATE_ZONE = 6.37;
/** Narrow pointers of the input lead into this many zones, from the second on. */
const OUTSIDE_ZONES = 4;
const MOST_NARROW_PLACES = 1024;
const LEAST_ROOM = 256;

/** Wide pointers lead to places that no index of 32 bits can join. */
const WIDE = { width: 48, start: 2 ** 40, room: 2 ** 36, count: 2048 };

/** A global may have its alignment raised, so its address has more than it says. */
const LEAST_ALIGN = 64;

/** No address is as high as this. */
export const ADDRESS_LIMIT = 2 ** WIDE.width;

export class Addresses {
  readonly pointerWidth: number;
  /** No address below this is valid, and none from `end` on. */
  readonly start: number;
  readonly end: number;
  readonly firstPrivate: number;
  readonly zoneSize: number;
  private readonly named: { readonly name: string; readonly base: number; readonly size: number }[] = [];
  private readonly bases = new Map<string, number>();

  constructor(layout: DataLayout) {
    this.pointerWidth = layout.indexWidth(0) ?? 64;
    this.zoneSize = 2 ** Math.min(this.pointerWidth, 32) / ZONE_COUNT;
    this.start = Math.min(4096, this.zoneSize);
    this.end = 2 ** Math.min(this.pointerWidth, WIDE.width) - this.start;
    this.firstPrivate = Math.floor(PRIVATE_ZONE * this.zoneSize);
  }

  /** The address of a named allocation, which is given out when it is first asked for. Undefined if there is no room. */
  baseOf(name: string, size: number, align: number): number | undefined {
    const key = `${size} ${name}`;
    const known = this.bases.get(key);
    if (known !== undefined) return known;
    const last = this.named.at(-1);
    const base = alignUp(last ? last.base + last.size + 1 : NAMED_ZONE * this.zoneSize, Math.max(align, LEAST_ALIGN));
    if (base + size >= this.firstPrivate) return undefined;
    this.named.push({ name, base, size });
    this.bases.set(key, base);
    return base;
  }

  /** The named allocation that holds an address, or ends at it. */
  nameAt(address: number): string | undefined {
    if (address >= this.firstPrivate || address < NAMED_ZONE * this.zoneSize) return undefined;
    return this.named.find(({ base, size }) => address >= base && address <= base + size)?.name;
  }

  /** An address outside the module for a pointer of this width. Other keys nearly always give addresses far away. */
  freshFor(key: number, width: number): bigint {
    const room = this.roomFor(width);
    const isWide = this.isWide(width);
    const count = isWide ? WIDE.count : (OUTSIDE_ZONES * this.zoneSize) / room;
    return BigInt((isWide ? WIDE.start : this.zoneSize) + (hash(key) % count) * room);
  }

  /** How far apart such addresses lie. */
  roomFor(width: number): number {
    return this.isWide(width) ? WIDE.room : Math.max((OUTSIDE_ZONES * this.zoneSize) / MOST_NARROW_PLACES, LEAST_ROOM);
  }

  private isWide(width: number): boolean {
    return Math.min(width, this.pointerWidth) > WIDE.width;
  }
}

export function alignUp(address: number, align: number): number {
  return Math.ceil(address / align) * align;
}
