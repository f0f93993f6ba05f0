import type { Block } from '../ir/block.js';
import type { Operation } from '../ir/operation.js';
import type { Region } from '../ir/region.js';
import type { PrintOptions } from '../ir/text/annotator.js';
import { uniqueNames } from '../ir/text/unique-names.js';
import type { Value } from '../ir/value.js';

/** The hints that could be taken for the names which the printer makes up. */
const MADE_UP_VALUE = /^(\d|arg\d+$)/;
const MADE_UP_BLOCK = /^(\d|bb\d+$)/;

/** Names every value and block in `root`. Unnamed ones are numbered in the order that `mlir-opt` uses for the generic form. */
export function nameAll(
  root: Operation,
  numberOf: PrintOptions['numberOf'],
  operationsOf: (block: Block) => Operation[],
): Map<Value | Block, string> {
  const names = new Map<Value | Block, string>();
  /** The names of the regions around the one being named. */
  const inReach = new Set<string>();
  let valueCount = 0;
  let argumentCount = 0;

  const nameValues = (blocks: readonly Block[]): readonly string[] => {
    const hinted: Value[] = [];
    const add = (value: Value): void => {
      const isEntryArgument = value.kind === 'argument' && value.block === blocks[0];
      if (value.name !== undefined) hinted.push(value);
      else names.set(value, isEntryArgument ? `%arg${argumentCount++}` : `%${numberOf?.(value) ?? valueCount++}`);
    };
    const groups: Operation[] = [];
    const addResults = (op: Operation): void => {
      if (isGroup(op)) groups.push(op);
      for (const result of isGroup(op) ? op.results.slice(0, 1) : op.results) add(result);
    };
    if (blocks.length === 0) addResults(root);
    for (const block of blocks) {
      for (const argument of block.arguments) add(argument);
      operationsOf(block).forEach(addResults);
    }
    const hints = hinted.map((value) => legal(value.name!, MADE_UP_VALUE));
    const unique = uniqueNames(hints, '_', inReach);
    hinted.forEach((value, index) => names.set(value, `%${unique[index]}`));
    for (const { results } of groups) {
      const group = names.get(results[0]);
      results.forEach((result, index) => names.set(result, `${group}#${index}`));
    }
    for (const name of unique) inReach.add(name);
    return unique;
  };

  const nameRegion = ({ blocks }: Region): void => {
    if (blocks.length === 0) return;
    const hints = blocks.map(({ name }, index) => (name === undefined ? `bb${index}` : legal(name, MADE_UP_BLOCK)));
    const labels = uniqueNames(hints, '_');
    blocks.forEach((block, index) => names.set(block, `^${labels[index]}`));
    const taken = nameValues(blocks);
    blocks
      .flatMap((block) => operationsOf(block).flatMap((op) => op.regions))
      .reverse()
      .forEach(nameRegion);
    for (const name of taken) inReach.delete(name);
  };

  nameValues([]);
  root.regions.toReversed().forEach(nameRegion);
  return names;
}

/** Several results share one name, as in `%0:2`, unless a later one has its own. */
export function isGroup({ results }: Operation): boolean {
  return results.length > 1 && results.every((result, index) => index === 0 || result.name === undefined);
}

function legal(hint: string, reserved: RegExp): string {
  const name = hint.replace(/[^-\w$.]/g, '_');
  return reserved.test(name) ? `_${name}` : name;
}
