import { text } from '../ir/journal/decoder.js';
import type { JournalCodec } from '../ir/journal/format.js';
import { mlir, mlirType } from './dialect.js';
import { print } from './print.js';

/** For `JournalWriter` and `replayJournal`. */
export const journalCodec: JournalCodec = {
  dialect: mlir,
  print: (module) => print(module),
  objectsOf: () => [],
  encode: (type) => ['new-type', String(type)],
  decode: ([tag, source], _, context) => (tag === 'new-type' ? mlirType(context, text(source)) : undefined),
};
