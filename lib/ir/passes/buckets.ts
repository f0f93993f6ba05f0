import type { Operation } from '../operation.js';
import type { Value } from '../value.js';

/** Keys stay small integers, which engines store without boxing. */
const KEY_MASK = 2 ** 30 - 1;

/** Spreads consecutive numbers over all bits, so that different sums of them rarely meet. */
function scramble(id: number): number {
  const product = Math.imul(id + 1, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b);
}

/** Operations, filed so that equal ones share a bucket. Unequal ones may share one too. */
export class Buckets {
  private readonly ids = new Map<Value | string, number>();
  private readonly buckets = new Map<number, Set<Operation>>();

  /** The bucket for `op` with its present operands. */
  bucketFor(op: Operation): Set<Operation> {
    // Without operands, it is its value that tells one constant from another.
    let key = this.idOf(op.operandCount > 0 ? op.name : `${op.name} ${String(op.attribute('value'))}`);
    // The key is a sum, so that it is the same for swapped operands.
    for (let index = 0; index < op.operandCount; index++)
      key = (key + scramble(this.idOf(op.operand(index)))) & KEY_MASK;
    let bucket = this.buckets.get(key);
    if (bucket === undefined) {
      bucket = new Set();
      this.buckets.set(key, bucket);
    }
    return bucket;
  }

  /** Files `op` under its present operands, and returns its bucket. */
  enter(op: Operation): Set<Operation> {
    return this.bucketFor(op).add(op);
  }

  private idOf(item: Value | string): number {
    let id = this.ids.get(item);
    if (id === undefined) {
      id = this.ids.size;
      this.ids.set(item, id);
    }
    return id;
  }
}
