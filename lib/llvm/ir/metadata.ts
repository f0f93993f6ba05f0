import type { Context } from '../../core/stream/context.js';
import { EditError } from '../../core/stream/edit-error.js';
import { markLeaf } from '../../core/stream/leaf.js';
import type { AttributeObject } from '../../ir/attributes.js';
import type { Constant } from '../../ir/value.js';
import { quote } from '../syntax/strings.js';

/** Source text, a reference to another node, or the index of an operand of the node's `metadata` operation. */
export type NodePart = string | MetadataNode | number;

/**
 * An immutable metadata node, such as `!5`. Its fields stay text, apart from its references. If it names a global, a
 * `metadata` operation in the module is the user of that.
 */
export class MetadataNode implements AttributeObject {
  static {
    markLeaf(this);
  }

  /** @internal */
  readonly id: number;
  /** @internal Set once, just after creation, so that nodes can refer to each other. */
  _parts: readonly NodePart[] = [];

  /** @internal */
  constructor(
    /** The context that it belongs to. Only operations of that context can hold it. */
    readonly context: Context,
    /** Its number in the file that it was read from. A new node is numbered when it is printed. */
    readonly number?: number,
  ) {
    this.id = context.nextId();
  }

  /** @internal */
  static of(context: Context, parts: (self: MetadataNode) => readonly NodePart[]): MetadataNode {
    const node = new MetadataNode(context);
    node._parts = parts(node);
    return node;
  }

  /** A new tuple, such as `!{!"branch_weights", i32 9, i32 1}`. It cannot name a global. */
  static tuple(context: Context, items: readonly (string | MetadataNode | Constant)[]): MetadataNode {
    const partOf = (item: string | MetadataNode | Constant): NodePart => {
      if (typeof item === 'string') return `!${quote(item)}`;
      if (item?.context !== context || (!(item instanceof MetadataNode) && item.references?.length !== 0))
        throw new EditError(
          'invalid-argument',
          `expected a string, or a node or a plain constant of this context, not ${item}`,
        );
      return item instanceof MetadataNode ? item : String(item);
    };
    return MetadataNode.of(context, () => ['!{', ...items.flatMap((item) => [', ', partOf(item)]).slice(1), '}']);
  }

  /** What it is, such as `DILocation`; empty for a tuple. */
  get kind(): string {
    return /^(?:distinct )?!(\w*)/.exec(this._parts[0] as string)?.[1] ?? '';
  }

  /** Whether it is marked `distinct`, so that LLVM never merges it with a node of equal content. */
  get distinct(): boolean {
    return (this._parts[0] as string).startsWith('distinct');
  }

  /** The nodes that it refers to, in order. */
  get children(): MetadataNode[] {
    return this._parts.filter((part) => part instanceof MetadataNode);
  }

  /** A named field, such as `line` or `scope`: a node, or else the source text of a simple value. */
  field(name: string): MetadataNode | string | undefined {
    const parts = this._parts;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      if (typeof part !== 'string' || !part.includes(`${name}:`)) continue;
      for (const [, key, text] of part.matchAll(/"[^"]*"|(\w+): ?("[^"]*"|[^,()]*)/g)) {
        if (key === name) return text === '' ? (parts[index + 1] as MetadataNode) : text;
      }
    }
    return undefined;
  }

  /** The text after the `=` of its definition, for messages. New nodes and globals in it show as placeholders. */
  toString(): string {
    const show = (part: NodePart): string => {
      if (typeof part === 'string') return part;
      return typeof part === 'number' ? '<global>' : `!${part.number ?? '<new>'}`;
    };
    return this._parts.map(show).join('');
  }
}

/** @internal */
export type MemoryEffect = 'none' | 'read' | 'write';

/** Function attributes that several functions or calls share, such as `#0`. */
export class AttributeGroup implements AttributeObject {
  static {
    markLeaf(this);
  }

  /** @internal Set once, when a reader meets the definition. */
  _attributes: readonly string[] = [];
  /** @internal What they say of memory, once a pass has asked. */
  _memoryEffect: MemoryEffect | undefined = undefined;

  /** @internal */
  constructor(
    readonly context: Context,
    readonly number?: number,
  ) {}

  /** Its attributes, with spaces between. */
  toString(): string {
    return this._attributes.join(' ');
  }
}
