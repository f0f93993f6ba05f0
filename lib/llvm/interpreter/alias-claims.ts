/*
 * Holds a run to what its metadata claims: `!tbaa`, alias scopes and invariant loads. An input that was made up knows
 * nothing of those, and may break them. This errs on the side of seeing a broken claim, so it can only excuse a difference.
 */
import type { Operation } from '../../ir/operation.js';
import { MetadataNode } from '../ir/metadata.js';
import { integersIn } from '../ir/tuples.js';
import { WRITE, type Access } from './calls-in-progress.js';
import { undefinedBehaviour } from './halt.js';

export interface Claim {
  readonly tag: MetadataNode | undefined;
  readonly scopes: readonly MetadataNode[];
  readonly excludedScopes: readonly MetadataNode[];
  readonly isInvariant: boolean;
}

const NO_CLAIM: Claim = { tag: undefined, scopes: [], excludedScopes: [], isInvariant: false };
const CLAIMING = ['!tbaa', '!alias.scope', '!noalias', '!invariant.load', '!invariant.group'];

export function claimOf(op: Operation): Claim {
  if (CLAIMING.every((name) => op.attribute(name) === undefined)) return NO_CLAIM;
  const [tag, scopes, excluded, ...invariants] = CLAIMING.map((name) => op.attribute(name) as MetadataNode | undefined);
  return {
    tag,
    scopes: scopes?.children ?? [],
    excludedScopes: excluded?.children ?? [],
    isInvariant: invariants.some(Boolean),
  };
}

export class AliasClaims {
  /** Those of the calls in progress, and last that of the instruction which is running. */
  readonly current: Claim[] = [];
  /** For each address, how it has been accessed under each claim. */
  private readonly history = new Map<number, Map<Claim, Access>>();

  noteAccess(op: Operation, start: number, size: number, access: Access): void {
    const claims = this.current.filter((claim, index) => claim !== NO_CLAIM || index === this.current.length - 1);
    for (let address = start; address < start + size; address++) {
      const earlier = this.history.get(address) ?? new Map<Claim, Access>();
      this.history.set(address, earlier);
      for (const [other, otherAccess] of earlier) {
        const isBroken = (access | otherAccess) & WRITE && claims.some((claim) => areApart(claim, other));
        if (isBroken) undefinedBehaviour(op, 'it accesses memory that its metadata rules out');
      }
      for (const claim of claims) earlier.set(claim, (earlier.get(claim) ?? 0) | access);
    }
  }

  /** A slot whose lifetime starts may be used for anything. */
  forget(start: number, size: number): void {
    for (const address of this.history.keys())
      if (address >= start && address < start + size) this.history.delete(address);
  }
}

function areApart(left: Claim, right: Claim): boolean {
  if (left.isInvariant || right.isInvariant) return true;
  if (excludes(left, right) || excludes(right, left)) return true;
  return (
    left.tag !== undefined && right.tag !== undefined && !leadsTo(left.tag, right.tag) && !leadsTo(right.tag, left.tag)
  );
}

function excludes({ excludedScopes }: Claim, { scopes }: Claim): boolean {
  return scopes.some((scope) => excludedScopes.includes(scope));
}

/**
 * Whether the access with one tag is that with the other, seen from a larger type. A tag has a type and an offset in it. A
 * type lists its fields, each with its offset, and a scalar type has the one that it is a kind of as its only field.
 */
function leadsTo(tag: MetadataNode, other: MetadataNode): boolean {
  const seen = new Set<MetadataNode>();
  let [type]: (MetadataNode | undefined)[] = tag.children;
  let [offset = 0n] = integersIn(tag);
  while (type instanceof MetadataNode && !seen.has(type)) {
    if (type === other.children[0]) return offset === (integersIn(other)[0] ?? 0n);
    seen.add(type);
    const starts = integersIn(type);
    const field = Math.max(
      starts.findLastIndex((start) => start <= offset),
      0,
    );
    offset -= starts[field] ?? 0n;
    type = type.children.at(field);
  }
  return false;
}
