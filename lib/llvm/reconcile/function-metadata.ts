import { EditError } from '../../core/stream/edit-error.js';
import { groupBy } from '../../ir/group-by.js';
import type { Operation } from '../../ir/operation.js';
import { attributeOf } from '../ir/attributes.js';
import { holderOf, namesGlobals } from '../ir/holders.js';
import type { MetadataNode } from '../ir/metadata.js';
import { nodesUsedBy } from '../ir/used-metadata.js';
import { contentOf } from './imports.js';
import { hasIdentity, NodeEquality } from './node-equality.js';
import { byHash, hashOf, isCompileUnit, SharedNodes } from './node-index.js';
import { NodeMap, type NodeSearch } from './nodes.js';
import { indexOf } from './tables.js';
import type { TypeMap } from './types.js';

/** What is known of the metadata of one source, which may serve many functions of a module. */
interface Session {
  readonly module: Operation;
  /** The module's table when the session began. What was learnt holds for as long as that stays. */
  readonly table: readonly MetadataNode[] | undefined;
  readonly equality: NodeEquality;
}

const createSessions = (): WeakMap<Operation, Session> => new WeakMap();

/** The kinds of node that belong to code, rather than describe the source program. A tuple has no kind. */
const CODE_KINDS: ReadonlySet<string> = new Set(['', 'DILocation', 'DIAssignID']);
const isOfCode = (node: MetadataNode): boolean => CODE_KINDS.has(node.kind);

/** Whether only its place says which node it is, as for a loop, an alias scope or an inlined call. */
const isAnonymous = (node: MetadataNode): boolean => hasIdentity(node) && isOfCode(node) && !namesGlobals(node);

const indexShareable = (table: readonly MetadataNode[]): Map<number, MetadataNode[]> =>
  byHash(table.filter((node) => !isAnonymous(node)));

const compileUnitsOf = (module: Operation): MetadataNode[] => [attributeOf(module, '!llvm.dbg.cu') ?? []].flat();

/** A module's compile units, by the file and the compiler that each came from. */
function compileUnitsByOrigin(module: Operation): Map<string, MetadataNode[]> {
  return groupBy(compileUnitsOf(module), (unit) => {
    const file = unit.field('file');
    const place = typeof file === 'object' ? file : unit;
    return [place.field('directory'), place.field('filename'), unit.field('producer')].join();
  });
}

/** Whether a compile unit leads to a node, as it does to a subprogram through a static variable of that. */
function isNamedByUnit(node: MetadataNode, module: Operation): boolean {
  const reached = new Set(compileUnitsOf(module));
  // The loop also reaches what it adds.
  for (const each of reached) for (const child of each.children) reached.add(child);
  return reached.has(node);
}

/**
 * Finds the metadata for one function. An anonymous node can only be one that the function has already. Any other may
 * be anywhere in the module.
 */
export class FunctionMetadata implements NodeSearch {
  readonly nodes: NodeMap;
  private readonly module: Operation;
  private readonly sourceModule: Operation;
  private readonly session: Session;
  private own: Set<MetadataNode> | undefined;
  private ownIndex: Map<number, MetadataNode[]> | undefined;

  constructor(
    private readonly target: Operation,
    source: Operation,
    private readonly types: TypeMap,
  ) {
    this.module = target.parent!;
    this.sourceModule = source.parent!;
    this.session = this.takeSession();
    this.nodes = new NodeMap(target.context, this.session.equality, this);
  }

  text(text: string): string {
    return this.types.inText(text);
  }

  allows(wanted: MetadataNode, old: MetadataNode): boolean {
    if (!namesGlobals(old)) return !isAnonymous(old) || this.ownNodes().has(old);
    const holder = holderOf(wanted, this.sourceModule);
    const oldHolder = holderOf(old, this.module);
    return holder !== undefined && oldHolder !== undefined && contentOf(holder) === contentOf(oldHolder);
  }

  *candidates(wanted: MetadataNode): Iterable<MetadataNode> {
    const { context } = this.module;
    const hash = hashOf(wanted);
    this.ownIndex ??= byHash(this.ownNodes());
    yield* this.ownIndex.get(hash) ?? [];
    if (isAnonymous(wanted)) return;
    yield* indexOf(context, this.session.table, indexShareable).get(hash) ?? [];
    yield* SharedNodes.of(context).withHash(hash);
  }

  /** Finds or copies all the metadata of an operation of the source. */
  translate(op: Operation): void {
    for (const node of nodesUsedBy(op, () => false)) this.nodes.of(node);
  }

  /** A new subprogram would leave behind the variables and types that the module's compile units list for the old one. */
  refuseOrphans(source: Operation): void {
    const [old, wanted] = [this.target, source].map((fn) => fn.attribute('!dbg') as MetadataNode | undefined);
    if (old === undefined || wanted === undefined || !this.nodes.created.has(wanted)) return;
    if (!isNamedByUnit(wanted, this.sourceModule) || !isNamedByUnit(old, this.module)) return;
    const reason = "the source has changed its subprogram, which the module's own debug information names";
    throw new EditError('conflict', `cannot reconcile one function: ${reason}`, this.target);
  }

  newCompileUnits(): MetadataNode[] {
    return [...this.nodes.created.values()].filter(isCompileUnit);
  }

  /** Keeps what was learnt for the next function, unless it rests on additions to the module, which may be reverted. */
  finish(): void {
    const { context } = this.module;
    const created = [...this.nodes.created.values()];
    if (this.types.created.length > 0 || created.some((node) => namesGlobals(node) || isCompileUnit(node))) return;
    for (const node of created) if (!isAnonymous(node)) SharedNodes.of(context).add(node);
    context.store(createSessions).set(this.sourceModule, this.session);
  }

  private ownNodes(): Set<MetadataNode> {
    this.own ??= nodesUsedBy(this.target, isOfCode);
    return this.own;
  }

  private takeSession(): Session {
    const { module, sourceModule } = this;
    const sessions = module.context.store(createSessions);
    const earlier = sessions.get(sourceModule);
    sessions.delete(sourceModule);
    const table = attributeOf(module, 'metadata');
    if (earlier?.module === module && earlier.table === table) return earlier;

    // A compile unit belongs to the module, and leads to much of its metadata. So it is known by its origin alone.
    const equality = new NodeEquality();
    const olds = compileUnitsByOrigin(module);
    for (const [origin, wanteds] of compileUnitsByOrigin(sourceModule)) {
      const namesakes = olds.get(origin);
      if (namesakes?.length === wanteds.length)
        wanteds.forEach((unit, index) => equality.assume(unit, namesakes[index]));
    }
    return { module, table, equality };
  }
}
