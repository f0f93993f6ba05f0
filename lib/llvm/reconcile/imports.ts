import { EditError } from '../../core/stream/edit-error.js';
import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Constant, Value } from '../../ir/value.js';
import { blocksOf, functionAround, operationsIn } from '../../ir/walk.js';
import { attributeOf } from '../ir/attributes.js';
import { isOverloaded } from '../ir/dialect.js';
import { findGlobal, globalsUsedBy, hasLocalLinkage, LlvmFunction } from '../ir/globals.js';
import { findTraveller, isStandInName, travellingName, unnamedGlobalsOf } from '../ir/stand-in-names.js';
import type { LlvmType } from '../ir/types.js';
import { llvmOutline } from '../outline.js';
import type { TypeMap } from './types.js';

/** Two variables that differ in one of these cannot stand for each other. */
const PLACEMENTS = ['section', 'partition', 'threadLocal', 'comdat'];

/** Finds the target module's global for each one that a function of the source needs, or else plans to copy it. */
export class Imports {
  /** The target's globals and blocks for those of the source. */
  readonly found = new Map<Value | Block, Value | Block>();
  /** What is to be copied, with the name that each copy is to have. */
  readonly missing = new Map<Operation, string | undefined>();
  private readonly newNames = new Set<string>();
  /** The unnamed globals of the target's module and of the source's, once one has been met. */
  private unnamed: Operation[][] | undefined;
  /** The globals that the function names in the module, and in the source, once that has mattered. */
  private named: { readonly olds: Set<Operation>; readonly wanteds: Set<Operation> } | undefined;
  /** The globals of the source whose contents are being compared. They can lead back to themselves. */
  private readonly comparing = new Set<Operation>();
  private readonly module: Operation;

  /** `root` is the function of the source that stands for `target`. It is neither found nor copied. */
  constructor(
    private readonly target: Operation,
    readonly root: Operation,
    private readonly types: TypeMap,
  ) {
    this.module = target.parent!;
  }

  /** Settles every global that an operation and its contents use, and then those that the copies will use. */
  addUsedBy(user: Operation): void {
    const users = [user];
    for (const each of users) {
      for (const op of [each, ...operationsIn(blocksOf(each))]) {
        for (let index = 0; index < op.operandCount; index++) {
          const operand = op.operand(index);
          if (operand.kind !== 'constant') this.add(operand, users);
          else for (const reference of (operand as Constant).references) this.add(reference, users);
        }
      }
    }
  }

  /** Plans to copy an operation that has no name, with all that it needs. */
  addHolder(holder: Operation): void {
    this.missing.set(holder, undefined);
    this.addUsedBy(holder);
  }

  /** The target's own global for one of the source, if it has one. */
  counterpartOf(global: Operation): Operation | undefined {
    const { name } = global.result;
    if (name === undefined) return this.findUnnamed(global);
    const isIntrinsic = global.name === 'function' && name.startsWith('llvm.');
    if (!hasLocalLinkage(global) && !isIntrinsic) return findTraveller(this.module, name);
    // A tool that has seen only a part of the module may have given something new a name that is in use. A newer LLVM
    // may have given an intrinsic another signature, while the module's other functions still call the old one.
    for (let count = 0; ; count++) {
      if (this.isAnothers(name, count)) continue;
      const old = findTraveller(this.module, variant(name, count));
      if (old === undefined || (isIntrinsic ? this.haveOneType(global, old) : this.isSame(global, old))) return old;
      // LLVM ignores a suffix only on the name of an overloaded intrinsic.
      if (isIntrinsic && !isOverloaded(name))
        throw new EditError('conflict', `cannot reconcile one function: the source has another signature for @${name}`);
    }
  }

  /** The source's global for one of the target, if it has one. */
  sourceOf(old: Operation): Operation | undefined {
    return findGlobal(this.root.parent!, travellingName(old));
  }

  private add(node: Value | Block, users: Operation[]): void {
    const global = node.kind === 'block' ? node.parent! : node.definition;
    if (!global?.block?.holdsGlobals || global === this.root || this.found.has(node) || this.missing.has(global))
      return;
    const old = this.counterpartOf(global);
    if (old !== undefined) {
      this.found.set(node, node.kind === 'block' ? counterpartBlock(node, old) : old.result);
      return;
    }
    const { name } = global.result;
    if (isStandInName(name))
      throw new EditError('conflict', `cannot reconcile: the module has lost the global @${name}`);
    this.missing.set(global, name === undefined ? undefined : this.freeName(name));
    users.push(global);
  }

  private freeName(wanted: string): string {
    for (let count = 0; ; count++) {
      const name = variant(wanted, count);
      if (this.isAnothers(wanted, count) || this.newNames.has(name) || findGlobal(this.module, name) !== undefined)
        continue;
      this.newNames.add(name);
      return name;
    }
  }

  /** Whether a variant of a name is that of another global of the source. */
  private isAnothers(name: string, count: number): boolean {
    return count > 0 && findGlobal(this.root.parent!, variant(name, count)) !== undefined;
  }

  /** In a source that has all of the module's unnamed globals, each has kept its place. */
  private findUnnamed(global: Operation): Operation | undefined {
    this.unnamed ??= [this.module, this.root.parent!].map(unnamedGlobalsOf);
    const [olds, wanteds] = this.unnamed.map((list) => list.filter((op) => op.name === global.name));
    const inPlace = wanteds.length >= olds.length ? olds[wanteds.indexOf(global)] : undefined;
    const isSame = (old: Operation): boolean => this.isSame(global, old);
    if (inPlace && isSame(inPlace) && (global.name === 'function' || this.haveOneContent(global, inPlace)))
      return inPlace;
    const same = olds.find(isSame);
    if (same === undefined || isMergeable(global)) return same;
    const reason = "the source has only some of the module's unnamed globals, or has changed them";
    throw new EditError('conflict', `cannot reconcile: ${reason}`);
  }

  /**
   * Whether a local global of the source is the module's, and not a new one. A tool may spell a value differently, so for
   * one whose address matters, it is its users that tell.
   */
  private isSame(global: Operation, old: Operation): boolean {
    if (!this.haveOneType(global, old)) return false;
    if (isMergeable(global)) return old.attribute('constant') === true && this.haveOneContent(global, old);
    return this.haveSameUser(global, old) || (!old.result.isUsed && this.haveOneContent(global, old));
  }

  private haveOneType(global: Operation, old: Operation): boolean {
    const typeOf = (op: Operation): LlvmType => LlvmFunction.of(op)?.type ?? attributeOf(op, 'valueType')!;
    const haveOneAddressType = this.types.of(global.result.type as LlvmType) === old.result.type;
    return global.name === old.name && haveOneAddressType && this.types.of(typeOf(global)) === typeOf(old);
  }

  private haveOneContent(global: Operation, old: Operation): boolean {
    const textOf = (op: Operation): string => (op.name === 'function' ? llvmOutline.whole(op).text : contentOf(op));
    const isPlacedAlike = PLACEMENTS.every((name) => global.attribute(name) === old.attribute(name));
    if (!isPlacedAlike || this.types.inText(textOf(global)) !== textOf(old)) return false;
    if (this.comparing.has(global)) return true;
    // Equal names in the two values do not make those the same globals.
    this.comparing.add(global);
    const olds = [...globalsUsedBy(old)];
    const isBound = (each: Operation, at: number): boolean =>
      (each === this.root ? this.target : this.counterpartOf(each)) === olds[at];
    const areBound = [...globalsUsedBy(global)].every(isBound);
    this.comparing.delete(global);
    return areBound;
  }

  /** Whether something uses the one in the source, and the other in the module, or did through what the tool has inlined. */
  private haveSameUser(global: Operation, old: Operation): boolean {
    this.named ??= { olds: globalsUsedBy(this.target), wanteds: globalsUsedBy(this.root) };
    if (this.named.olds.has(old) && this.named.wanteds.has(global)) return true;
    const wantedUsers = new Set(membersUsing(global));
    // Both loops also reach what they add. The name of a local user proves nothing either, so its own users stand for it.
    for (const user of wantedUsers)
      if (hasLocalLinkage(user)) for (const next of membersUsing(user)) wantedUsers.add(next);
    const users = new Set(membersUsing(old));
    for (const user of users) {
      const twin = user === this.target ? this.root : this.twinOf(user);
      const isInDoubt = twin === undefined || (twin !== this.root && hasLocalLinkage(twin) && user.result.isUsed);
      if (isInDoubt) for (const next of membersUsing(user)) users.add(next);
      else if (wantedUsers.has(twin)) return true;
    }
    return false;
  }

  private twinOf(old: Operation): Operation | undefined {
    return old.soleResult === null ? undefined : this.sourceOf(old);
  }
}

/** The functions and globals that name a global. */
function membersUsing(global: Operation): Operation[] {
  const users = global.soleResult?.users ?? [];
  return users.map((user) => functionAround(user) ?? user).filter((member) => member.parent === global.parent);
}

function variant(name: string, count: number): string {
  return count === 0 ? name : `${name}.${count}`;
}

/** Whether it is a constant whose address means nothing, as the strings and tables that function passes add are. */
function isMergeable(global: Operation): boolean {
  return global.attribute('constant') === true && global.attribute('unnamedAddress') === 'unnamed_addr';
}

/** The text of an operation's operands, which does not depend on their context. */
export function contentOf(op: Operation): string {
  return op.operands.map((value) => (value.kind === 'constant' ? String(value) : `@${value.name}`)).join();
}

/** A block of another function, whose address is taken. Without a name, it is known only if no block has come or gone. */
function counterpartBlock(block: Block, owner: Operation): Block {
  const olds = blocksOf(owner);
  const wanteds = blocksOf(block.parent!);
  const inPlace = olds.length === wanteds.length ? olds[wanteds.indexOf(block)] : undefined;
  const old = block.name === undefined ? inPlace : olds.find((each) => each.name === block.name);
  if (old !== undefined) return old;
  throw new EditError('conflict', `cannot reconcile: the source takes the address of ${block}, which the module lacks`);
}
