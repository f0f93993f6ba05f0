/* Measuring many functions with few runs of llc, and no state twice. */
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Operation } from '../../ir/operation.js';
import { DataLayout } from '../../llvm/analysis/data-layout.js';
import { extractCode } from '../../llvm/extract.js';
import { globalsUsedBy, GlobalVariable, linkageOf, membersOf } from '../../llvm/ir/globals.js';
import { print } from '../../llvm/syntax/print.js';
import { ToolError } from '../run-tool.js';
import { digestOf } from '../steps/function-pass.js';
import { fingerprintOf } from '../steps/llvm-fingerprints.js';
import type { ToolOptions } from '../toolchain.js';
import { Llc } from './llc.js';
import type { Size } from './sizes.js';

/** A function in a state that has not been measured. */
interface Request {
  readonly fn: Operation;
  readonly key: string;
  /** The length of its text, which is a fair guide to how long llc takes over it. */
  readonly weight: number;
}

/** The states that were asked for least recently are forgotten, so that a long search does not fill the memory. */
const MAX_REMEMBERED = 100_000;
/** Less text than this is compiled sooner than another process starts. */
const LEAST_BATCH_WEIGHT = 20_000;
/** More than this might not end within the time limit, which is meant for a tool that hangs. */
const MOST_BATCH_WEIGHT = 1_000_000;

const NO_CODE: Size = { code: 0, data: 0 };
const UNCOMPILABLE: Size = { code: Infinity, data: 0 };

/** The sizes of one module's functions. The IR must not be edited while an answer is awaited. */
export class Meter {
  private readonly llc: Llc;
  private readonly limit: LimitFunction;
  private readonly known = new LRUCache<string, Size>({ max: MAX_REMEMBERED });
  /** The last answer for each function that has had one. */
  private readonly lastSizes = new WeakMap<Operation, Size>();
  private readonly firstGlobals: WeakSet<Operation>;
  private hasSymbolSizes = true;

  constructor(
    private readonly module: Operation,
    options: ToolOptions,
  ) {
    this.llc = new Llc(module, options);
    this.limit = pLimit(this.llc.tool.jobs);
    this.firstGlobals = new WeakSet(membersOf(module));
  }

  /** The size of the module, compiled whole and as it is. */
  async sizeOfModule(): Promise<Size> {
    const text = print(this.module);
    const key = digestOf(`module ${text}`);
    const size = this.known.get(key) ?? (await this.llc.sizeOf(text));
    this.known.set(key, size);
    return size;
  }

  /**
   * The size of each function. If llc fails on one that it has compiled before, the edits since are to blame, and the
   * size is infinite. Any other failure is thrown.
   */
  async sizesOf(functions: readonly Operation[]): Promise<Size[]> {
    const sizes = new Map<Operation, Size>();
    const requests: Request[] = [];
    for (const fn of new Set(functions)) {
      const { digest: key, size: weight } = fingerprintOf(fn);
      const size = linkageOf(fn) === 'available_externally' ? NO_CODE : this.known.get(key);
      if (size === undefined) requests.push({ fn, key, weight });
      else sizes.set(fn, size);
    }
    const batches = divide(requests, this.llc.tool.jobs);
    await this.measureAll(batches, sizes);
    for (const [fn, { code, data }] of sizes) this.lastSizes.set(fn, { code, data: data + this.newTableBytes(fn) });
    return functions.map((fn) => this.lastSizeOf(fn));
  }

  /** What `sizesOf` last said of a function, which it must have been asked about. */
  lastSizeOf(fn: Operation): Size {
    return this.lastSizes.get(fn)!;
  }

  /** Every run ends before an error is thrown, since the caller may then edit what the others have yet to read. */
  private async measureAll(batches: readonly Request[][], sizes: Map<Operation, Size>): Promise<void> {
    const outcomes = await Promise.allSettled(batches.map((batch) => this.measure(batch, sizes)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async measure(batch: readonly Request[], sizes: Map<Operation, Size>): Promise<void> {
    const answers = await this.compile(batch.map(({ fn }) => fn));
    const unanswered: Request[] = [];
    for (const [index, request] of batch.entries()) {
      const size = answers[index];
      if (size === undefined) {
        unanswered.push(request);
        continue;
      }
      sizes.set(request.fn, size);
      this.known.set(request.key, size);
    }
    const middle = Math.ceil(unanswered.length / 2);
    const halves = [unanswered.slice(0, middle), unanswered.slice(middle)].filter((half) => half.length > 0);
    await this.measureAll(halves, sizes);
  }

  /** One function always gets an answer. Of several, those that get none must be compiled in smaller batches. */
  private async compile(functions: readonly Operation[]): Promise<(Size | undefined)[]> {
    try {
      return await this.limit(() => this.compileNow(functions));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (functions.length > 1) return [];
      if (this.lastSizes.has(functions[0])) return [UNCOMPILABLE];
      throw new ToolError(`cannot measure @${functions[0].result.name ?? '<unnamed>'}: ${error.message}`);
    }
  }

  private async compileNow(functions: readonly Operation[]): Promise<(Size | undefined)[]> {
    const isAlone = functions.length === 1;
    if (!this.hasSymbolSizes) return isAlone ? [await this.llc.sizeOf(extractCode(functions))] : [];
    const bySymbol = await this.llc.functionSizesOf(extractCode(functions));
    if (bySymbol === undefined) {
      this.hasSymbolSizes = false;
      return this.compileNow(functions);
    }
    const sizes = functions.map((fn) => bySymbol.get(fn.result.name ?? ''));
    // A function with no name, or with one that the target spells differently, is the last symbol when it is alone.
    if (isAlone) sizes[0] ??= [...bySymbol.values()].at(-1) ?? NO_CODE;
    return sizes;
  }

  /** A pass can move bytes out of a function, as into a table for a switch. Those count against each user of it. */
  private newTableBytes(fn: Operation): number {
    let bytes = 0;
    for (const global of globalsUsedBy(fn)) {
      const variable = this.firstGlobals.has(global) ? undefined : GlobalVariable.of(global);
      if (variable?.initializer) bytes += DataLayout.of(global).layoutOf(variable.valueType)?.size ?? 0;
    }
    return bytes;
  }
}

/** Batches of about equal weight: each request, heaviest first, joins the lightest batch. */
function divide(requests: readonly Request[], jobs: number): Request[][] {
  const total = requests.reduce((sum, { weight }) => sum + weight, 0);
  const rounds = Math.ceil(total / (MOST_BATCH_WEIGHT * jobs));
  const count = Math.min(rounds * jobs, Math.ceil(total / LEAST_BATCH_WEIGHT), requests.length);
  const batches = Array.from({ length: count }, () => ({ requests: [] as Request[], weight: 0 }));
  for (const request of requests.toSorted((left, right) => right.weight - left.weight)) {
    const lightest = batches.reduce((least, batch) => (batch.weight < least.weight ? batch : least));
    lightest.requests.push(request);
    lightest.weight += request.weight;
  }
  return batches.map((batch) => batch.requests);
}
