import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { runPipeline } from '../../lib/index.js';
import { asProgram, parse } from '../../lib/llvm/index.js';
import { HistoryReport } from '../../lib/report/index.js';
import { CHROMIUM, withPage } from '../support/browser.js';
import { FULL } from '../support/pipelines.js';
import { cli, itWith, PLUGIN, scratchFolder, SHAPES } from '../support/tools.js';

describe('the history page', () => {
  const folder = scratchFolder();
  const open = (work) => withPage(async (page) => (await page.goto(`file://${folder.path('page.html')}`), work(page)));
  const write = (source, pipeline, options = {}) => {
    const module = parse(source);
    const report = new HistoryReport(module, options);
    runPipeline(asProgram(module), pipeline, { observers: [report] });
    return folder.write('page.html', report.html());
  };

  itWith(CHROMIUM, 'shows each step, reverted ones too, with keys, filters and highlighted uses', async () => {
    write(readFileSync(SHAPES), FULL);
    await open(async (page) => {
      const step = () => page.textContent('#step');
      expect(await step()).to.equal('mem2reg on @tiles: kept');
      expect(await page.textContent('#events')).to.include('remove operation alloca %total');
      await page.locator('#diff .added .value', { hasText: /^%i$/ }).first().click();
      expect(await page.locator('.lit').allTextContents())
        .to.include('%i')
        .and.have.length.above(2);
      await page.keyboard.press('ArrowRight');
      expect(await step()).to.include('fixpoint on @tiles');
      await page.keyboard.press('ArrowLeft');
      expect(await step()).to.include('mem2reg');

      await page.fill('#unit', 'main');
      await page.selectOption('#pass', 'inline');
      await page.selectOption('#outcome', 'reverted');
      expect(await step()).to.equal('inline on @main: reverted');
      expect(await page.textContent('#reason')).to.include('the cost did not fall');
      expect(await page.locator('#diff .removed').first().textContent()).to.include('call i32 @');
      await page.click('#chart');
      expect(await step()).to.match(/ on /);
    });
  });

  itWith(CHROMIUM, 'keeps names from the IR as text', async () => {
    const name = '</script><img src=x onerror=alert(1)><!--';
    write(`define void @"${name}"() { %"${name}" = add i8 1, 1  ret void }`, 'dce', { title: name });
    await open(async (page) => {
      expect([await page.textContent('#title'), await page.locator('img').count()]).to.eql([name, 0]);
      expect(await page.textContent('#diff')).to.include(`%"${name}" = add`);
    });
  });

  itWith(CHROMIUM, 'is written when a pass fails under --strict', async () => {
    expect(
      cli(['opt', SHAPES, '--plugin', PLUGIN, '-p', 'crash', '--strict', '--report', folder.path('page.html')]).status,
    ).to.equal(3);
    await open(async (page) =>
      expect(await page.textContent('main'))
        .to.include('crash on @mix: failed')
        .and.include('no xor, please')
        .and.include('%culprit'),
    );
  });

  it('says what it left out past its size', () => {
    const page = readFileSync(write(readFileSync(SHAPES), FULL, { maxBytes: 50_000 }), 'utf8');
    expect(page).to.match(/leaves out the diffs and events of \d+ steps/);
    expect(page.length).to.be.below(55_000);
  });
});
