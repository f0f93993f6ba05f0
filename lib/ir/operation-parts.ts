import type { AttributeInit } from './attributes.js';
import type { Block } from './block.js';
import type { Region } from './region.js';
import type { Type } from './type.js';
import type { Result, Value } from './value.js';

/** The parts of a new operation. */
export interface OperationInit {
  /** The values that it uses, in order. */
  readonly operands?: readonly Value[];
  /** It gets one new result of each type. */
  readonly resultTypes?: readonly Type[];
  /** The blocks that it names: where a terminator can go or, for a phi, where its entries come from. */
  readonly successors?: readonly Block[];
  /** Its attributes, in order. */
  readonly attributes?: AttributeInit;
  /** How many regions it has. They start empty. */
  readonly regions?: number;
}

/** @internal What few operations have. It is kept out of line, so that all the others are smaller. */
export interface RareParts {
  readonly regions: readonly Region[];
  /** Empty unless there are several. */
  readonly results: readonly Result[];
}

/** @internal */
export const OPERATION_PARTS = ['operands', 'resultTypes', 'attributes', 'successors', 'regions'] as const;
