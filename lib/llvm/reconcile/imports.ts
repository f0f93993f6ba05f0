import type { Block } from '../../ir/block.js';
import type { Operation } from '../../ir/operation.js';
import type { Constant, Value } from '../../ir/value.js';
import { blocksOf, operationsIn } from '../../ir/walk.js';
import { EditError } from '../../stream/edit-error.js';
import { attributeOf } from '../ir/attributes.js';
import { isOverloaded } from '../ir/dialect.js';
import { findGlobal, linkageOf, LlvmFunction } from '../ir/globals.js';
import { findTraveller, isStandInName, travellingName, unnamedGlobalsOf } from '../ir/stand-in-names.js';
import type { LlvmType } from '../ir/types.js';
import type { TypeMap } from './types.js';

/** Finds the target module's global for each one that a function of the source needs, or else plans to copy it. */
export class Imports {
  /** The target's globals and blocks for those of the source. */
  readonly found = new Map<Value | Block, Value | Block>();
  /** What is to be copied, with the name that each copy is to have. */
  readonly missing = new Map<Operation, string | undefined>();
  private readonly newNames = new Set<string>();
  /** The unnamed globals of the target's module and of the source's, once one has been met. */
  private unnamed: Operation[][] | undefined;

  /** `root` is the function of the source, which is neither found nor copied. */
  constructor(
    private readonly module: Operation,
    readonly root: Operation,
    private readonly types: TypeMap,
  ) {}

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
    if (!isPrivate(global) && !isIntrinsic) return findTraveller(this.module, name);
    // A tool that has seen only a part of the module may have given something new a name that is in use. A newer LLVM
    // may have given an intrinsic another signature, while the module's other functions still call the old one.
    for (let count = 0; ; count++) {
      const old = findTraveller(this.module, variant(name, count));
      if (old === undefined || this.isAlike(global, old)) return old;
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
      const isAnothers = count > 0 && findGlobal(this.root.parent!, name) !== undefined;
      if (isAnothers || this.newNames.has(name) || findGlobal(this.module, name) !== undefined) continue;
      this.newNames.add(name);
      return name;
    }
  }

  /** In a source that has all of the module's unnamed globals, each has kept its place. */
  private findUnnamed(global: Operation): Operation | undefined {
    this.unnamed ??= [this.module, this.root.parent!].map(unnamedGlobalsOf);
    const [olds, wanteds] = this.unnamed.map((list) => list.filter((op) => op.name === global.name));
    const isWhole = wanteds.length >= olds.length;
    const inPlace = isWhole ? olds[wanteds.indexOf(global)] : undefined;
    if (inPlace !== undefined && this.isAlike(global, inPlace)) return inPlace;
    const alike = olds.find((old) => this.isAlike(global, old));
    if (isMergeable(global)) return alike;
    if (isWhole || alike === undefined) return undefined;
    throw new EditError('conflict', "cannot reconcile: the source has only some of the module's unnamed globals");
  }

  /** A tool may spell a value differently, so values are compared only where a needless copy does no harm. */
  private isAlike(global: Operation, old: Operation): boolean {
    const typeOf = (op: Operation): LlvmType => LlvmFunction.of(op)?.type ?? attributeOf(op, 'valueType')!;
    if (global.name !== old.name || this.types.of(typeOf(global)) !== typeOf(old)) return false;
    if (!isMergeable(global)) return true;
    return old.attribute('constant') === true && this.types.inText(contentOf(global)) === contentOf(old);
  }
}

function variant(name: string, count: number): string {
  return count === 0 ? name : `${name}.${count}`;
}

function isPrivate(global: Operation): boolean {
  return linkageOf(global) === 'private' || linkageOf(global) === 'internal';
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
