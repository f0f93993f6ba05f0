import { EditError } from '../../core/stream/edit-error.js';
import { dominatorsOf } from '../../ir/analysis/cache.js';
import type { DominatorTree } from '../../ir/analysis/dominators.js';
import type { Block } from '../../ir/block.js';
import { checkAttached, checkPartner, describe, refuse } from '../../ir/checks.js';
import { groupBy } from '../../ir/group-by.js';
import type { Operation } from '../../ir/operation.js';
import type { Region } from '../../ir/region.js';
import { planReplacement } from '../../ir/replace.js';
import type { Type } from '../../ir/type.js';
import type { Use } from '../../ir/use.js';
import type { Value } from '../../ir/value.js';
import { Constants } from '../ir/constants.js';
import { Phi } from '../ir/instructions.js';
import type { LlvmType } from '../ir/types.js';
import { insertPhi } from './edges.js';
import { iteratedFrontier } from './frontiers.js';

const NOT_FOR_PHIS: ReadonlySet<string> = new Set(['void', 'label', 'metadata', 'token', 'function']);
const FINDING = 'find a value in';

/** The control flow as it was at the first question. */
interface Flow {
  tree: DominatorTree;
  /** Each block, followed by its successors and a gap. */
  readonly edges: readonly (Block | null)[];
  /** The blocks that need a phi if the variable is asked for there. */
  readonly joins: ReadonlySet<Block>;
}

/**
 * Finds the value of a variable that has several definitions in one function, and inserts the phis that this needs.
 * Give it all definitions first, and then ask. Where no definition reaches, the value is poison.
 *
 * It remembers its answers, so it refuses to go on after a change to the function's edges, or a revert of its phis.
 */
export class SsaUpdater {
  private readonly definitions = new Map<Block, Value>();
  private readonly startValues = new Map<Block, Value>();
  /** New phis that have no entries yet. */
  private readonly unfilled: Phi[] = [];
  private flow: Flow | undefined;
  /** A revert that takes any of the phis away takes this one. */
  private latestPhi: Operation | undefined;

  /** `name` is the hint for new phis. */
  constructor(
    private readonly type: Type,
    private readonly name?: string,
  ) {
    const kind = (type as LlvmType | undefined)?.kind;
    if (kind === undefined || NOT_FOR_PHIS.has(kind))
      throw new EditError('type-mismatch', `a phi cannot have type ${type}`);
  }

  /**
   * Says that the variable has `value` in `block`: from where that is computed or, if it comes from elsewhere, from the
   * start. A block has one definition at most.
   */
  define(block: Block, value: Value): void {
    const action = 'define a variable in';
    checkPartner(block, action, block, 'block');
    checkPartner(block, action, value, 'value');
    if (value.type !== this.type)
      refuse('type-mismatch', action, block, `${describe(value)} does not have type ${this.type}`);
    if (this.flow !== undefined) refuse('conflict', action, block, 'the updater has been asked for a value already');
    if (this.definitions.has(block)) refuse('conflict', action, block, 'it has a definition there already');
    if (value.block === block && value.definition?.traits.invoke)
      refuse('invalid-argument', action, block, 'the result of an invoke exists only beyond its normal edge');
    this.definitions.set(block, value);
  }

  /** The value with which control enters a block, whatever the block itself defines. */
  valueAtStart(block: Block): Value {
    checkPartner(block, FINDING, block, 'block');
    return this.type.context.batch(() => {
      const value = this.findOrInsert(block);
      for (let phi = this.unfilled.pop(); phi !== undefined; phi = this.unfilled.pop()) {
        for (const source of phi.op.block!.predecessors)
          phi.addEntry(this.definitions.get(source) ?? this.findOrInsert(source), source);
      }
      return value;
    });
  }

  /** The value with which control leaves a block. */
  valueAtEnd(block: Block): Value {
    return this.definitions.get(block) ?? this.valueAtStart(block);
  }

  /**
   * Turns each use of `old`, which may be one of the definitions, to the value that the variable has there. Debug
   * information must not affect the code, so a debug use that would need a phi of its own becomes poison.
   */
  rewriteUses(old: Value): void {
    const action = 'rewrite the uses of';
    checkPartner(old, action, old, 'value');
    if (old.type !== this.type) refuse('type-mismatch', action, old, `it does not have type ${this.type}`);
    if (old.block?.parent?.name !== 'function') refuse('invalid-argument', action, old, 'it is not in a function');
    const { uses } = old;
    this.type.context.batch(() => {
      for (const use of uses) if (use.role !== 'debug') use.user.setOperand(use.index, this.valueFor(use));
      const debugUses = uses.filter((use) => use.role === 'debug' && use.value === old && use.isListed);
      for (const [value, alike] of groupBy(debugUses, (use) => this.valueForDebug(use)))
        planReplacement(old, value, alike)();
    });
  }

  /** A phi that its user has erased is no sign of a revert, which only detaches it. */
  private get wasReverted(): boolean {
    return this.latestPhi?.block === null && !this.latestPhi.erased;
  }

  private get poison(): Value {
    return Constants.of(this.type.context).poison(this.type);
  }

  private valueFor({ user, index }: Use): Value {
    if (user.name === 'phi') return this.valueAtEnd(user.successor(index));
    return this.definitionBefore(user) ?? this.valueAtStart(user.block!);
  }

  /** Debug information may not change the code, so it gets poison where it would need a new phi. */
  private valueForDebug({ user }: Use): Value {
    const value = this.definitionBefore(user) ?? this.find(user.block!);
    return value.kind === 'block' ? this.poison : value;
  }

  /** The definition of the block that `op` is in, if that is in force at `op`. */
  private definitionBefore(op: Operation): Value | undefined {
    const value = this.definitions.get(op.block!);
    const isLater = value?.definition?.block === op.block && !value.definition.isBefore(op);
    return isLater ? undefined : value;
  }

  private findOrInsert(block: Block): Value {
    const found = this.find(block);
    if (found.kind !== 'block') return found;
    const op = insertPhi(found, this.type, this.name);
    this.latestPhi = op;
    this.startValues.set(found, op.result);
    this.unfilled.push(Phi.of(op)!);
    return op.result;
  }

  /** The value at the start of a block or, if that is a phi which is not there yet, the block that it belongs in. */
  private find(start: Block): Value | Block {
    const { tree, joins } = this.flowAround(start);
    // A block that is no join starts with what its immediate dominator ends with.
    const passed: Block[] = [];
    let block = start;
    let value = this.startValues.get(block);
    while (value === undefined) {
      if (joins.has(block)) return block;
      passed.push(block);
      const dominator = tree.immediateDominator(block);
      value = dominator === null ? this.poison : (this.definitions.get(dominator) ?? this.startValues.get(dominator));
      block = dominator ?? block;
    }
    for (const each of passed) this.startValues.set(each, value);
    return value;
  }

  private flowAround(block: Block): Flow {
    checkAttached(block, block.region, FINDING);
    if (this.flow === undefined) {
      const stranger = [...this.definitions.keys()].find((each) => each.region !== block.region);
      if (stranger) refuse('invalid-argument', FINDING, block, `${describe(stranger)} is not in its function`);
      const tree = dominatorsOf(block.region!);
      this.flow = { tree, edges: edgesOf(block.region!), joins: iteratedFrontier(tree, this.definitions.keys()) };
    }
    if (this.flow.tree.region !== block.region)
      refuse('invalid-argument', FINDING, block, 'the variable is in another function');
    if (this.wasReverted || !isCurrent(this.flow))
      refuse('conflict', FINDING, block, 'its function has changed since the last question, so make a new updater');
    return this.flow;
  }
}

function edgesOf(region: Region): (Block | null)[] {
  return region.blocks.flatMap((block) => [block, ...block.successors, null]);
}

/** The cached tree stays until a terminator or a block is edited. Only then are the edges compared. */
function isCurrent(flow: Flow): boolean {
  const tree = dominatorsOf(flow.tree.region);
  if (tree === flow.tree) return true;
  const edges = edgesOf(tree.region);
  if (edges.length !== flow.edges.length || edges.some((each, at) => each !== flow.edges[at])) return false;
  flow.tree = tree;
  return true;
}
