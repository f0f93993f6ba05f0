import { namesGlobals } from '../ir/holders.js';
import type { MetadataNode } from '../ir/metadata.js';

/** What else must hold for a node of the source to be one of the target. It is asked about each pair by itself. */
export interface NodeRules {
  /** The source's text in the target's terms. */
  text(text: string): string;
  allows(wanted: MetadataNode, old: MetadataNode): boolean;
}

interface Visit {
  readonly wanted: MetadataNode;
  readonly old: MetadataNode;
  /** The index of the next part to look into. */
  next: number;
}

/** Whether a node differs from all others, whatever they hold. One that names a global is tied to its own operation. */
export function hasIdentity(node: MetadataNode): boolean {
  return node.distinct || node._parts.includes(node) || namesGlobals(node);
}

/**
 * Which metadata nodes of a source are which of a target. Two nodes are equal if their text is, and so are the nodes that
 * they refer to, through any cycle. Nodes that have an identity pair off one to one.
 */
export class NodeEquality {
  /** The nodes of the target that each node of the source equals. There are several if the target has copies. */
  private readonly equals = new Map<MetadataNode, MetadataNode[]>();
  private readonly unequals = new Map<MetadataNode, Set<MetadataNode>>();
  /** For each node of the target, how many of the source it equals. */
  private readonly claims = new Map<MetadataNode, number>();

  counterpartOf(wanted: MetadataNode): MetadataNode | undefined {
    return this.equals.get(wanted)?.[0];
  }

  isClaimed(old: MetadataNode): boolean {
    return (this.claims.get(old) ?? 0) > 0;
  }

  areEqual(wanted: MetadataNode, old: MetadataNode): boolean {
    return this.equals.get(wanted)?.includes(old) ?? false;
  }

  /** Takes two nodes as equal, without looking at them. */
  assume(wanted: MetadataNode, old: MetadataNode): void {
    this.equals.set(wanted, [...(this.equals.get(wanted) ?? []), old]);
    this.claims.set(old, (this.claims.get(old) ?? 0) + 1);
  }

  /** Takes two nodes as equal, with all that they lead to, if that agrees with what has been taken so far. */
  match(wanted: MetadataNode, old: MetadataNode, rules: NodeRules): boolean {
    if (this.areEqual(wanted, old)) return true;
    const path: Visit[] = [];
    const assumed: Visit[] = [];
    const enter = (visit: Visit): boolean => {
      if (!this.mayBeEqual(visit.wanted, visit.old, rules)) return false;
      this.assume(visit.wanted, visit.old);
      path.push(visit);
      assumed.push(visit);
      return true;
    };
    let holds = enter({ wanted, old, next: 0 });
    while (holds && path.length > 0) {
      const visit = path[path.length - 1];
      const part = visit.wanted._parts[visit.next];
      const oldPart = visit.old._parts[visit.next] as MetadataNode;
      visit.next++;
      if (part === undefined) path.pop();
      else if (typeof part === 'object' && !this.areEqual(part, oldPart))
        holds = enter({ wanted: part, old: oldPart, next: 0 });
    }
    if (holds) return true;
    for (const visit of assumed) this.retract(visit);
    // Each pair on the way to the difference differs too, so no later comparison has to go that way again.
    for (const visit of path)
      this.unequals.set(visit.wanted, (this.unequals.get(visit.wanted) ?? new Set()).add(visit.old));
    return false;
  }

  private retract({ wanted, old }: Visit): void {
    this.equals.get(wanted)!.pop();
    this.claims.set(old, this.claims.get(old)! - 1);
  }

  private mayBeEqual(wanted: MetadataNode, old: MetadataNode, rules: NodeRules): boolean {
    if (wanted._parts.length !== old._parts.length || this.areUnequal(wanted, old)) return false;
    const agrees = wanted._parts.every((part, index) => {
      const oldPart = old._parts[index];
      if (typeof part === 'object') return typeof oldPart === 'object' && !this.areUnequal(part, oldPart);
      return oldPart === (typeof part === 'string' ? rules.text(part) : part);
    });
    if (!agrees || hasIdentity(wanted) !== hasIdentity(old)) return false;
    if (hasIdentity(wanted) && (this.counterpartOf(wanted) !== undefined || this.isClaimed(old))) return false;
    return rules.allows(wanted, old);
  }

  private areUnequal(wanted: MetadataNode, old: MetadataNode): boolean {
    return this.unequals.get(wanted)?.has(old) ?? false;
  }
}
