import { expect } from 'chai';
import { setTimeout } from 'node:timers/promises';
import { BatchRunner, questionOf } from '../../lib/external/batch-runner.js';
import { ToolError } from '../../lib/external/index.js';
import { passOnWarnings } from '../../lib/external/warnings.js';

/** A runner for a tool that gives the length of each word, with the batches that it has been run on. */
function lengths(overrides = {}, before = () => {}) {
  const batches = [];
  const runner = new BatchRunner({
    jobs: 1,
    questionFor: questionOf,
    async run(batch) {
      batches.push(batch.toSorted().join(' '));
      await before(batch);
      return new Map(batch.map((word) => [word, word.length]));
    },
    ...overrides,
  });
  return { runner, batches };
}

function refusing(word) {
  return (batch) => {
    if (batch.includes(word)) throw new ToolError(`no ${word}`);
  };
}

describe('BatchRunner', () => {
  it('asks about many subjects at once, and about none twice', async () => {
    const { runner, batches } = lengths();
    await runner.answers(['a', 'bb']);
    expect(await runner.answers(['bb', 'ccc', 'ccc'])).to.eql([2, 3, 3]);
    expect(batches).to.eql(['a bb', 'ccc']);
  });

  it('gives a solitary subject a run of its own', async () => {
    const { runner, batches } = lengths({ questionFor: (word) => ({ ...questionOf(word), isSolitary: word === 'b' }) });
    await runner.answers(['a', 'b', 'c']);
    expect(batches).to.eql(['a c', 'b']);
  });

  it('halves a batch that fails, so that only the subject at fault does', async () => {
    const { runner } = lengths({}, refusing('b'));
    expect((await runner.answers([...'abcd'])).map(String)).to.eql(['1', 'ToolError: no b', '1', '1']);
  });

  it('does not halve a batch when the tool fails on what all subjects share', async () => {
    const { runner, batches } = lengths({ runOnSharedPart: () => Promise.reject(new ToolError('old')) }, refusing('b'));
    expect((await runner.answers([...'abc'])).map(({ message }) => message)).to.eql(['old', 'old', 'old']);
    expect(batches).to.have.length(1);
  });

  it("after an error that is not the tool's, waits for the runs under way, and starts no more", async () => {
    const ended = [];
    const solitary = { jobs: 2, questionFor: (word) => ({ ...questionOf(word), isSolitary: true }) };
    const { runner, batches } = lengths(solitary, async ([word]) => {
      if (word === 'a') throw new RangeError('stop');
      await setTimeout(10);
      ended.push(word);
    });
    expect(await runner.answers([...'bacd']).catch(String)).to.equal('RangeError: stop');
    expect(ended).to.eql(['b']);
    expect(batches).to.eql(['b', 'a']);
  });
});

describe("a tool's warnings", () => {
  function told(...reports) {
    const messages = [];
    const listener = (message) => messages.push(message);
    for (const report of reports) passOnWarnings('llc', report, listener);
    return messages;
  }

  it('are passed on once each, however the runs group them', () => {
    const unknown = "'z80' is not a recognized processor for this target (ignoring processor)";
    expect(told(`${unknown}\n${unknown}\nwarning: big frame`, 'warning: big frame\nwarning: other')).to.eql([
      `llc: ${unknown}`,
      'llc: warning: big frame',
      'llc: warning: other',
    ]);
  });

  it('keep their lines of source, and lose their place in the piped text', () => {
    const at = (line) => `<stdin>:${line}:3: warning: odd\n  %x = op\n  ^`;
    expect(told(at(4), at(9))).to.eql(['llc: warning: odd\n  %x = op\n  ^']);
  });
});
