import type { Context } from '../core/stream/context.js';
import { Block } from '../ir/block.js';
import type { Type } from '../ir/type.js';
import { Result, type Argument, type Value } from '../ir/value.js';
import { mayBeSameType } from './dialect.js';
import type { Scanner } from './scanner.js';

/** `%name`, with `#index` if it is not the first result of a group. */
export interface Reference {
  readonly key: string;
  readonly offset: number;
}

interface RegionScope {
  readonly values: string[];
  readonly blocks: Map<string, Block>;
  readonly undefinedBlocks: Map<string, number>;
}

/** The names in reach while MLIR is read. A use may come first: it gets the very object that the definition adopts. */
export class Scopes {
  private readonly values = new Map<string, Value>();
  private readonly undefinedValues = new Map<string, number>();
  private readonly regions: RegionScope[] = [];

  constructor(
    private readonly context: Context,
    private readonly scanner: Scanner,
  ) {}

  enterRegion(): void {
    this.regions.push({ values: [], blocks: new Map(), undefinedBlocks: new Map() });
    this.scanner.checkNesting(this.regions.length);
  }

  leaveRegion(): void {
    const { values, undefinedBlocks } = this.regions.pop()!;
    for (const key of values) this.values.delete(key);
    for (const [name, offset] of [...undefinedBlocks, ...(this.regions.length === 0 ? this.undefinedValues : [])]) {
      this.scanner.fail(`${name} is never defined`, offset);
    }
  }

  use({ key, offset }: Reference, type: Type): Value {
    const known = this.values.get(key);
    if (known !== undefined) return this.checked(known, type, key, offset);
    const result = new Result(type);
    this.values.set(key, result);
    this.undefinedValues.set(key, offset);
    return result;
  }

  defineResult({ key, offset }: Reference, type: Type): Result {
    const wasUsed = this.undefinedValues.delete(key);
    if (!wasUsed) return this.bind(key, offset, new Result(type));
    const result = this.checked(this.values.get(key)!, type, key, offset) as Result;
    result.initType(type);
    this.regions.at(-1)!.values.push(key);
    return result;
  }

  /** Returns the stand-in that earlier uses got, if there were any. */
  defineArgument({ key, offset }: Reference, argument: Argument): Value | undefined {
    const wasUsed = this.undefinedValues.delete(key);
    const standIn = wasUsed ? this.checked(this.values.get(key)!, argument.type, key, offset) : undefined;
    if (standIn) this.values.delete(key);
    this.bind(key, offset, argument);
    return standIn;
  }

  block(name: string, offset: number): Block {
    const { blocks, undefinedBlocks } = this.regions.at(-1)!;
    if (!blocks.has(name)) {
      blocks.set(name, new Block(this.context, { name: /^\^(bb)?\d+$/.test(name) ? undefined : name.slice(1) }));
      undefinedBlocks.set(name, offset);
    }
    return blocks.get(name)!;
  }

  defineBlock(name: string, offset: number): Block {
    const block = this.block(name, offset);
    const isNew = this.regions.at(-1)!.undefinedBlocks.delete(name);
    return isNew ? block : this.scanner.fail(`${name} is defined twice`, offset);
  }

  private bind<V extends Value>(key: string, offset: number, value: V): V {
    if (this.values.has(key)) this.scanner.fail(`${key} is defined twice`, offset);
    this.values.set(key, value);
    this.regions.at(-1)!.values.push(key);
    return value;
  }

  private checked(value: Value, type: Type, key: string, offset: number): Value {
    if (!mayBeSameType(value.type, type)) this.scanner.fail(`${key} is used as both ${value.type} and ${type}`, offset);
    return value;
  }
}
