import * as fc from 'fast-check';
import { JournalError, ParseError, PipelineError, replayJournal } from '../../lib/index.js';
import { seal } from '../../lib/ir/journal/format.js';
import * as llvm from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import { parsePipeline } from '../../lib/pipeline/parse-pipeline.js';
import { FULL } from '../support/pipelines.js';
import { fixture } from '../support/tools.js';

/** Set MUTATIONS for a longer run. */
const RUNS = { numRuns: Number(process.env.MUTATIONS ?? 1000), seed: Number(process.env.SEED ?? 1) };

const ODD_TOKENS = ['"', '\\', '\0', 'é', '\ud800', '-', '0x', '9'.repeat(20), '*', '(', '<', '{', '[', 'null', '-1'];

/** The text with a few of its tokens dropped, repeated, swapped for others or for odd characters, or cut short. */
function mutated(text) {
  const tokens = text.match(/[%@!#]?[\w.]+|[^]/g);
  const place = fc.nat(tokens.length - 1);
  const own = place.map((at) => tokens[at]);
  const mutation = fc.tuple(place, fc.nat(20), fc.oneof(fc.constantFrom(...ODD_TOKENS), own, own));
  return fc.array(mutation, { minLength: 1, maxLength: 3 }).map((mutations) => {
    const copy = [...tokens];
    for (const [at, how, other] of mutations)
      copy.splice(at, how === 0 ? Infinity : how % 3, ...(how % 2 ? [other] : []));
    return copy.join('');
  });
}

async function survives(inputs, errorType, read) {
  const property = fc.property(fc.noBias(inputs), (input) => {
    try {
      read(input);
    } catch (error) {
      if (!(error instanceof errorType) || !/:\d+:\d+: error|column \d+|line \d+/.test(error.message)) throw error;
    }
  });
  await fc.assert(property, RUNS);
}

describe('on mutated input, a result or a located error comes from', () => {
  for (const [dialect, title, names] of [
    [llvm, 'LLVM IR', ['language.ll', 'debug.ll', 'typed-pointers.ll']],
    [mlir, 'MLIR', ['generic.mlir']],
  ]) {
    it(`the reader, verifier and printer of ${title}`, async () => {
      await survives(fc.oneof(...names.map((name) => mutated(fixture(name)))), ParseError, (text) => {
        const module = dialect.parse(text);
        dialect.verify(module);
        dialect.print(module);
      });
    }).timeout(0);
  }

  it('the reader of pipelines', async () => {
    const { passes } = llvm.asProgram(llvm.parse(''));
    await survives(
      mutated(`best(try(indvars<budget=3>)|revert(${FULL})),fixpoint<max=2>(dce)`),
      PipelineError,
      (text) => parsePipeline(text, passes),
    );
  }).timeout(0);

  it('the reader of journals, even when a damaged line has the right check (long)', async () => {
    const [header, ...steps] = fixture('journal-v1/input.ll.jsonl').split('\n').slice(0, 4);
    const reseal = (line) => {
      try {
        return seal({ ...JSON.parse(line), check: undefined });
      } catch {
        return `${line}\n`;
      }
    };
    const journals = mutated(steps.join('\n')).map((text) => `${header}\n${text.split('\n').map(reseal).join('')}`);
    const source = fixture('journal-v1/input.ll');
    await survives(journals, JournalError, (journal) => replayJournal(llvm.parse(source), llvm.journalCodec, journal));
  }).timeout(0);
});
