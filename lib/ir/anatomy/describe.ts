/* A change in one line, for the history page. */
import type { Change } from '../../core/stream/change.js';
import { textOfScalar } from '../attributes.js';
import { Block } from '../block.js';
import { isIrChange, type IrChange } from '../changes/events.js';
import { Operation } from '../operation.js';
import type { Value } from '../value.js';

/** The number that diffs show for an unnamed value or block, if they have shown it. */
type NumberOf = (node: Value | Block) => number | undefined;

const MAX_VALUE_LENGTH = 80;

export function describeChange(change: Change, numberOf: NumberOf): string {
  if (isIrChange(change)) return describeIrChange(change, (thing) => showPart(thing, numberOf));
  const action = `${change.kind} ${change.target}`;
  switch (change.target) {
    case 'array':
      return `${action} at ${change.index}: ${change.from.length} out, ${change.to.length} in`;
    case 'object':
    case 'map':
    case 'set': {
      const subject = `${action} entry ${showValue(change.key)}`;
      return change.kind === 'remove' || change.target === 'set' ? subject : `${subject} to ${showValue(change.to)}`;
    }
    default:
      return action;
  }
}

function describeIrChange(change: IrChange, show: (thing: unknown) => string): string {
  if (change.target === 'uses')
    return `replace ${change.uses.length} of the uses of ${show(change.from)} by ${show(change.to)}`;
  let slot = '';
  if ('index' in change) slot = `${change.index} of `;
  else if ('name' in change) slot = `${change.name} of `;
  const subject = `${change.kind} ${change.target} ${slot}${show(change.node)}`;
  const isPlacement = change.target === 'operation' || change.target === 'block' || change.target === 'argument';
  return isPlacement || change.to === null ? subject : `${subject} to ${show(change.to)}`;
}

function showPart(thing: unknown, numberOf: NumberOf): string {
  if (thing instanceof Operation)
    return [thing.name, ...thing.results.map((result) => showPart(result, numberOf))].join(' ');
  if (thing instanceof Block) return `%${thing.name ?? numberOf(thing) ?? '?'}`;
  const value = thing as Value | null | undefined;
  if (value?.kind !== 'result' && value?.kind !== 'argument')
    return String(thing ?? 'nothing').slice(0, MAX_VALUE_LENGTH);
  const isGlobal = value.definition?.traits.function || value.block?.holdsGlobals;
  return `${isGlobal ? '@' : '%'}${value.name ?? numberOf(value) ?? '?'}`;
}

/** A user's object is only named, since turning it into text would run the user's code. */
function showValue(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return 'an object';
  return (typeof value === 'string' ? JSON.stringify(value) : textOfScalar(value)).slice(0, MAX_VALUE_LENGTH);
}
