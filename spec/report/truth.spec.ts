import { expect } from 'chai';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { captureProgram, Context, runPipeline } from '../../lib/index.js';
import { asProgram, codeSize, LlvmFunction, parse, print } from '../../lib/llvm/index.js';
import { abridgeAll } from '../../lib/report/viewer/abridge.js';
import { Tuner } from '../../lib/tune/tuner.js';
import { CHROMIUM, sharedPage } from '../support/browser.js';
import { historyIn, record, textsOf } from '../support/history-page.js';
import { FULL } from '../support/pipelines.js';
import { cli, itWith, projectPath, scratchFolder, SHAPES } from '../support/tools.js';

const SOURCE = readFileSync(SHAPES, 'utf8');
const CALCULATOR = projectPath('docs/examples/calculator.ll');
const shapes = (options?) => asProgram(parse(SOURCE), options);

/** Each function's cost, from a text. */
function costsIn(text) {
  const program = asProgram(parse(text));
  return new Map(Array.from(program.units(), (fn) => [program.nameOf(fn), codeSize(fn)]));
}

/** Each function's machine code and data, from a file. */
async function bytesByFunction(path) {
  const { program } = new Tuner(parse(readFileSync(path)), {});
  const functions = [...program.units()];
  const costs = await program.costs(functions);
  return new Map(functions.map((fn, index) => [program.nameOf(fn), costs[index]]));
}

describe('what the history page says', () => {
  const { aPipeline } = fc.letrec((tie) => ({
    aPipeline: fc.array(tie('anItem'), { minLength: 1, maxLength: 3 }).map(String),
    anItem: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(
        'mem2reg',
        'dce',
        'instsimplify',
        'simplifycfg',
        'early-cse',
        'globaldce',
        'inline(instsimplify)',
      ),
      fc
        .tuple(fc.constantFrom('try', 'revert', 'fixpoint<max=2>'), tie('aPipeline'))
        .map(([name, inner]) => `${name}(${inner})`),
      fc.tuple(tie('aPipeline'), tie('aPipeline')).map(([left, right]) => `best(${left}|${right})`),
    ),
  }));

  it('equals what is measured afresh from the input and the output, whatever the pipeline, as the statistics do', async () => {
    const property = fc.property(aPipeline, (pipeline) => {
      const program = shapes();
      const { history } = record(program, pipeline);
      const output = print(program.root);
      const [before, after] = [SOURCE, output].map(costsIn);
      const total = [SOURCE, output].map((text) => codeSize(parse(text)));
      expect(history.data.cost).to.deep.include({ total });
      for (const [name, cost] of before) expect(history.partNamed(name).cost).to.eql([cost, after.get(name) ?? 0]);

      const { statistics } = runPipeline(shapes(), pipeline, { measureCost: true });
      expect(
        history.data.passes.map((row) => [row.name, row.attempts, row.kept, row.reverted, row.saving ?? 0]),
      ).to.eql(statistics.map((row) => [row.pass, row.attempts, row.kept, row.reverted, 0 - row.cost]));
      // Only passes edit, so those that count as kept must account for all of the saving.
      const passes = statistics.filter(
        ({ pass }) => !['try', 'revert', 'fixpoint', 'best', 'candidate'].includes(pass),
      );
      const isInsideInline = pipeline.includes('inline');
      if (!isInsideInline) expect(passes.reduce((sum, { cost }) => sum - cost, 0)).to.equal(total[0] - total[1]);
    });
    await fc.assert(property, { numRuns: 60 });
  });

  it('counts the winner of best as kept', () => {
    const { history } = record(shapes(), 'best(dce|mem2reg)');
    expect(history.data.passes.find(({ name }) => name === 'mem2reg')).to.include({
      kept: 5,
      reverted: 0,
      saving: 252,
    });
  });

  it('shows the attribute that a pass added', () => {
    const module = parse('define void @f() #0 { ret void }  attributes #0 = { nounwind }');
    const { history } = record(asProgram(module), {
      name: 'mark',
      run: (fn) => LlvmFunction.of(fn).addAttribute('cold'),
    });
    const [[before, after]] = textsOf(history, history.attempts[0]);
    expect([before, after, history.attempts[0].events[0]].map((text) => text.includes('cold'))).to.eql([
      false,
      true,
      true,
    ]);
  });

  it('shows the part of a long line that changed, and little else', () => {
    const root = { rules: Array.from({ length: 2000 }, (_, at) => `.c${at}{top:${at}px}`) };
    const program = captureProgram(new Context(), root, { print: ({ rules }) => rules.join('') });
    const { history } = record(program, { name: 'edit', run: ({ rules }) => rules.splice(1500, 1, '.new{}') });
    const [before, after] = textsOf(history, history.attempts[0])[0].map((text) => text.split('\n'));
    const changed = after.filter((line) => !before.includes(line));
    expect(changed.join()).to.include('.new{}').and.have.length.below(1000);
  });

  it('says why no call of a function was tried for inlining', () => {
    const module = parse(
      'define void @slow() noinline { ret void }  define void @main() { call void @slow()  ret void }',
    );
    const { history } = record(asProgram(module), 'inline(dce)');
    expect(history.partNamed('@slow').remarks[0]).to.include('it is marked noinline');
    expect(history.partNamed('@main').remarks[0]).to.include('nothing calls it directly');
  });

  it('keeps abridged names distinct', () => {
    const labels = abridgeAll(['f(std::vector<int, allocator>)', 'f(std::vector<long, allocator>)', 'g()']);
    expect(labels).to.eql(['f(…) [1]', 'f(…) [2]', 'g()']);
  });
});

describe('what the history page shows in a browser', () => {
  const folder = scratchFolder();
  const withPage = sharedPage();
  const open = (hash, work) =>
    withPage(async (page) => {
      await page.setViewportSize({ width: 1280, height: 600 });
      await page.goto(`file://${folder.path('page.html')}${hash}`);
      await work(page);
    });
  const write = (...args) => cli([...args, '--report', folder.path('page.html'), '-o', folder.path('out.ll')]);

  itWith(CHROMIUM, 'a run that a cost command ended: where, why, and that nothing was written', async () => {
    write(
      'opt',
      SHAPES,
      '-p',
      'try(mem2reg)',
      '--cost',
      `sh ${folder.write('cost.sh', 'echo no-licence >&2; exit 7')}`,
    );
    await open('', async (page) => {
      expect(await page.textContent('#stop')).to.match(
        /The run stopped, at try on @\w+Nothing was written[^]*no-licence/,
      );
    });
  });

  itWith(CHROMIUM, 'a pass that failed under --strict', async () => {
    const plugin = folder.write(
      'boom.mjs',
      "export default { name: 'boom', run() { throw new Error('on purpose'); } };",
    );
    write('opt', SHAPES, '--plugin', plugin, '-p', 'boom', '--strict');
    await open('', async (page) => expect(await page.textContent('#stop')).to.match(/at boom on[^]*--strict/));
  });

  itWith(CHROMIUM, 'the cost of the whole input and output under a cost command, and what checked found', async () => {
    write('opt', SHAPES, '-p', `checked(${FULL})`, '--cost', 'wc -l');
    const lines = [print(parse(SOURCE)), folder.read('out.ll')].map((text) => text.split('\n').length - 1);
    await open('', async (page) => {
      expect(await page.textContent('#cost')).to.include(lines.join(' → '));
      expect(await page.textContent('.note')).to.match(/checked: \d+ changes? compared, 0 wrong/);
    });
  });

  itWith(CHROMIUM, 'the winner of best as kept', async () => {
    write('opt', SHAPES, '-p', 'best(dce|mem2reg)');
    await open('#pass=mem2reg', async (page) =>
      expect(await page.textContent('#attempt')).to.match(/^mem2reg.*: kept$/),
    );
  });

  itWith(CHROMIUM, 'why no call of a function was tried for inlining', async () => {
    const source = 'define void @slow() noinline { ret void }  define void @main() { call void @slow()  ret void }';
    write('opt', folder.write('in.ll', source), '-p', 'inline(dce)');
    await open('#function=@slow', async (page) =>
      expect(await page.textContent('#function')).to.include('it is marked noinline'),
    );
  });

  itWith(CHROMIUM, 'the same place in a table after Back', async () => {
    const source = Array.from({ length: 60 }, (_, at) => `define void @f${at}() { %x = add i8 1, 1  ret void }`).join(
      '\n',
    );
    write('opt', folder.write('in.ll', source), '-p', 'dce');
    await open('', async (page) => {
      await page.click('button:has-text("Show more")');
      const link = page.locator('#functions a:text-is("@f50")');
      await link.scrollIntoViewIfNeeded();
      const { y } = await link.boundingBox();
      await link.click();
      await page.waitForSelector('#function');
      await page.goBack();
      expect((await link.boundingBox()).y).to.be.closeTo(y, 2);
    });
  });

  itWith(CHROMIUM, 'each row that a held key passes, with the pass of each try, and whole filters', async () => {
    const source = Array.from({ length: 300 }, (_, at) => `define void @f${at}() { %x = add i8 1, 1  ret void }`).join(
      '\n',
    );
    write('opt', folder.write('in.ll', source), '-p', 'try(dce)');
    await open('#step=1', async (page) => {
      await page.focus('#tree');
      for (let count = 0; count < 280; count++) await page.keyboard.down('ArrowDown');
      await page.keyboard.up('ArrowDown');
      expect(await page.textContent('[aria-selected=true]')).to.match(/try\(dce\).*@f280/);
      expect(page.url()).to.include('#step=561');
      const list = await page.locator('.list').boundingBox();
      const order = await page.locator('#order').boundingBox();
      expect(order.x + order.width).to.be.at.most(list.x + list.width);
    });
  });

  itWith(CHROMIUM, "a chosen attempt's change, however far down its function that is", async () => {
    const stores = 'store volatile i8 0, ptr %p\n'.repeat(80);
    write('opt', folder.write('in.ll', `define void @f(ptr %p) { ${stores} %x = add i8 1, 1  ret void }`), '-p', 'dce');
    await open('#function=@f&step=1', async (page) =>
      expect((await page.locator('.cell.removed').boundingBox()).y).to.be.below(600),
    );
  });

  /** Tunes with a test that wants the lines which this script of sed prints to stay as they are. */
  function tuneKeeping(script) {
    const test = folder.write(
      'test.sh',
      `sed -n '${script}' "$1" >now; [ -e first ] || cp now first; cmp -s now first`,
    );
    const args = ['tune', CALCULATOR, '--rounds', '32', '--test', `cd ${folder.path()} && sh ${test}`];
    expect(write(...args).status).to.equal(0);
    return historyIn(folder.read('page.html'));
  }

  itWith([CHROMIUM, 'llc-22', 'opt-22'], "(long) each function's own size under tune, and that code grew", async () => {
    write('tune', CALCULATOR, '--rounds', '32');
    const [before, after] = await Promise.all([CALCULATOR, folder.path('out.ll')].map(bytesByFunction));
    const grown = historyIn(folder.read('page.html')).attempts.find(({ reason }) => reason.includes('grew'));
    await open('', async (page) => {
      for (const [name, bytes] of before) {
        const shown = await page.textContent(`#functions tr:has(a:text-is("${name}")) .costs`);
        expect(shown).to.equal(`${bytes} → ${after.get(name) ?? 0}`);
      }
    });
    await open(`#step=${grown.number}`, async (page) =>
      expect(await page.textContent('dl')).to.include('the code grew'),
    );
  });

  itWith([CHROMIUM, 'llc-22', 'opt-22'], '(long) no saving for a tune that returns its input', async () => {
    const { parts } = tuneKeeping('p');
    expect(parts.filter(({ saving }) => saving)).to.eql([]);
    await open('', async (page) => {
      expect(await page.textContent('#cost')).to.include('no change');
      expect(await page.locator('#savings').count()).to.equal(0);
    });
  });

  itWith([CHROMIUM, 'llc-22', 'opt-22'], '(long) as reverted the trials that a test dropped', async () => {
    const history = tuneKeeping('/frame-pointer/p');
    const dropped = history.attempts.find(({ reason }) => reason.includes('left it out'));
    expect(history.counts.kept).to.be.above(0);
    expect(history.data.passes.find(({ name }) => name === 'frame-pointer')).to.include({ kept: 0, saving: 0 });
    await open(`#step=${dropped.number}`, async (page) =>
      expect(await page.textContent('#attempt')).to.include('reverted'),
    );
  });
});
