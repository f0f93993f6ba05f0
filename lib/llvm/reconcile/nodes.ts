import type { Context } from '../../core/stream/context.js';
import { MetadataNode } from '../ir/metadata.js';
import { hasIdentity, type NodeEquality, type NodeRules } from './node-equality.js';
import type { NewTable } from './tables.js';

/** The most nodes of the target that one node is compared with. If its equal comes later, the node is copied. */
const MAX_TRIES = 256;

/** Where to look for a node of the source that has no counterpart in the same place of the target. */
export interface NodeSearch extends NodeRules {
  /** The nodes of the target that may equal it, with the most likely first. */
  candidates(wanted: MetadataNode): Iterable<MetadataNode>;
}

/** Gives the target's metadata node for each one of the source: an equal one if there is one, and otherwise a copy. */
export class NodeMap {
  /** The source's nodes that were copied, with their copies. */
  readonly created = new Map<MetadataNode, MetadataNode>();
  /** If it is set, the copy of a numbered node is numbered too, and is entered here. */
  table: NewTable<MetadataNode> | undefined;
  private readonly missing = new Set<MetadataNode>();

  constructor(
    private readonly context: Context,
    readonly equality: NodeEquality,
    private readonly search: NodeSearch,
  ) {}

  match(wanted: MetadataNode, old: MetadataNode): boolean {
    return this.equality.match(wanted, old, this.search);
  }

  /** Looks for an equal node, and makes none. */
  find(wanted: MetadataNode): MetadataNode | undefined {
    const known = this.equality.counterpartOf(wanted);
    if (known !== undefined || this.missing.has(wanted)) return known;
    const isSingular = hasIdentity(wanted);
    let tries = 0;
    for (const old of this.search.candidates(wanted)) {
      if (isSingular && this.equality.isClaimed(old)) continue;
      if (this.match(wanted, old)) return old;
      tries++;
      if (tries === MAX_TRIES) break;
    }
    this.missing.add(wanted);
    return undefined;
  }

  of(root: MetadataNode): MetadataNode {
    const found = this.find(root);
    if (found !== undefined) return found;
    // Nodes can refer to each other, so each copy is made empty, and is filled when its turn comes.
    const unfilled = [root];
    const copy = this.create(root);
    const counterpartOf = (node: MetadataNode): MetadataNode => {
      const old = this.find(node);
      if (old === undefined) unfilled.push(node);
      return old ?? this.create(node);
    };
    for (const node of unfilled) {
      this.created.get(node)!._parts = node._parts.map((part) => {
        if (typeof part === 'object') return counterpartOf(part);
        return typeof part === 'string' ? this.search.text(part) : part;
      });
    }
    return copy;
  }

  private create(wanted: MetadataNode): MetadataNode {
    const make = (number?: number): MetadataNode => new MetadataNode(this.context, number);
    const copy = this.table && wanted.number !== undefined ? this.table.add(wanted.number, make) : make();
    this.equality.assume(wanted, copy);
    this.created.set(wanted, copy);
    return copy;
  }
}
