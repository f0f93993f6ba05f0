/* What tools have made of functions, remembered within a bound. */
import { LRUCache } from 'lru-cache';
import { getHeapStatistics } from 'node:v8';
import type { Context } from '../../core/stream/context.js';
import type { Operation } from '../../ir/operation.js';
import type { Memory } from '../batch-runner.js';
import { ToolError } from '../run-tool.js';

/** What one process printed. It serves all the functions that it changed. */
export interface Output {
  readonly module: Operation;
  /** The length of its text. */
  readonly size: number;
}

export const UNCHANGED = 'unchanged';

export type Answer = Output | typeof UNCHANGED;

const MAX_ANSWERS = 250_000;
/** A parsed module takes over ten times the bytes of its text, so the outputs fill about a tenth of the heap at most. */
const MAX_TEXT_SIZE = Math.floor(getHeapStatistics().heap_size_limit / 128);
/** An output counts for no more than this, or else those of one run on a huge module would push each other out. */
const MAX_COUNTED_SIZE = Math.floor(MAX_TEXT_SIZE / 32);

const createAnswers = (): Answers => new Answers();

/** All the outside passes on one context share one of these, so that the bound does not grow with their number. */
export class Answers {
  /** A number stands for an output, so that an answer does not keep alive one that has been pushed out. */
  private readonly byKey = new LRUCache<string, typeof UNCHANGED | ToolError | number>({
    maxSize: MAX_ANSWERS,
    sizeCalculation: () => 1,
  });
  private readonly outputs = new LRUCache<number, Output>({ maxSize: MAX_TEXT_SIZE });
  /** The numbers of the tools and of the outputs. */
  private readonly numbers = new WeakMap<object, number>();
  private numberCount = 0;

  static of(context: Context): Answers {
    return context.store(createAnswers);
  }

  /** The share of one tool. */
  memoryOf(tool: object): Memory<Answer> {
    const prefix = `${this.numberOf(tool)} `;
    return {
      get: (key) => {
        const known = this.byKey.get(prefix + key);
        return typeof known === 'number' ? this.outputs.get(known) : known;
      },
      set: (key, answer) =>
        this.byKey.set(prefix + key, answer === UNCHANGED || answer instanceof ToolError ? answer : this.keep(answer)),
    };
  }

  private keep(output: Output): number {
    const number = this.numberOf(output);
    this.outputs.set(number, output, { size: Math.min(output.size, MAX_COUNTED_SIZE) });
    return number;
  }

  private numberOf(item: object): number {
    if (!this.numbers.has(item)) this.numbers.set(item, this.numberCount++);
    return this.numbers.get(item)!;
  }
}
