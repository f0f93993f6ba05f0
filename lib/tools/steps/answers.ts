/* What tools have made of functions, remembered within a bound. */
import { LRUCache } from 'lru-cache';
import { getHeapStatistics } from 'node:v8';
import type { Operation } from '../../ir/operation.js';
import type { Context } from '../../stream/context.js';
import type { ToolError } from '../run-tool.js';

/** What one process printed. It serves all the functions that it changed. */
export interface Output {
  readonly module: Operation;
  /** The length of its text. */
  readonly size: number;
}

export type Answer =
  | { readonly kind: 'unchanged' }
  | { readonly kind: 'failed'; readonly error: ToolError }
  | { readonly kind: 'changed'; readonly output: Output };

export const UNCHANGED: Answer = { kind: 'unchanged' };

const MAX_ANSWERS = 250_000;
/** A parsed module takes over ten times the bytes of its text, so the outputs fill about a tenth of the heap at most. */
const MAX_TEXT_SIZE = Math.floor(getHeapStatistics().heap_size_limit / 128);
/** An output counts for no more than this, or else those of one run on a huge module would push each other out. */
const MAX_COUNTED_SIZE = Math.floor(MAX_TEXT_SIZE / 32);

const createAnswers = (): Answers => new Answers();

/** All the steps on one context share one of these, so that the bound does not grow with their number. */
export class Answers {
  /** A number stands for an output, so that an answer does not keep alive one that has been pushed out. */
  private readonly byKey = new LRUCache<string, Answer | number>({ maxSize: MAX_ANSWERS, sizeCalculation: () => 1 });
  private readonly outputs = new LRUCache<number, Output>({ maxSize: MAX_TEXT_SIZE });
  private readonly numbers = new WeakMap<Output, number>();
  private outputCount = 0;

  static of(context: Context): Answers {
    return context.store(createAnswers);
  }

  get(key: string): Answer | undefined {
    const known = this.byKey.get(key);
    if (typeof known !== 'number') return known;
    const output = this.outputs.get(known);
    return output && { kind: 'changed', output };
  }

  set(key: string, answer: Answer): void {
    this.byKey.set(key, answer.kind === 'changed' ? this.keep(answer.output) : answer);
  }

  private keep(output: Output): number {
    let number = this.numbers.get(output);
    if (number === undefined) {
      number = this.outputCount++;
      this.numbers.set(output, number);
      this.outputs.set(number, output, { size: Math.min(output.size, MAX_COUNTED_SIZE) });
    }
    return number;
  }
}
