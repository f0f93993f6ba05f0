import { changeAsJson, plainJson } from '../../core/stream/change-json.js';
import type { IrChange } from './events.js';

/** The `toJSON` of every record of the IR. A node is shown by a short text. */
export function irChangeAsJson(record: object): object {
  const change = record as IrChange;
  return {
    ...changeAsJson(change),
    ...(change.target === 'uses' ? { uses: change.uses.length } : { node: plainJson(change.node) }),
  };
}
