import axe from 'axe-core';
import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { search } from '../../lib/index.js';
import { asProgram, parse } from '../../lib/llvm/index.js';
import * as mlir from '../../lib/mlir/index.js';
import faulty from '../fixtures/plugin.js';
import { bril, cost, dropNops, nameOf, print } from '../support/bril.js';
import { CHROMIUM, sharedPage } from '../support/browser.js';
import { record } from '../support/history-page.js';
import { FULL } from '../support/pipelines.js';
import { cli, itWith, PLUGIN, scratchFolder, SHAPES } from '../support/tools.js';

describe('the history page in a browser', () => {
  const folder = scratchFolder();
  const withPage = sharedPage();
  let recorded;
  const shapes = () => (recorded ??= record(asProgram(parse(readFileSync(SHAPES))), FULL));
  const takenBack = () => shapes().history.attempts.find(({ fate }) => fate === 'taken back');
  const open = (html, hash, work) =>
    withPage(async (page) => {
      await page.goto(`file://${folder.write('page.html', html)}${hash}`);
      await work(page);
    });
  const written = (...args) => {
    const { status, stderr } = cli(['opt', ...args, '--report', folder.path('page.html')]);
    return { status, stderr, html: folder.read('page.html') };
  };
  const texts = (page, selector) => page.locator(selector).allTextContents();
  /** The view follows the address a moment later, so this waits for the text. */
  const shows = (page, selector, text) =>
    page.locator(selector, { hasText: text }).first().waitFor({ timeout: 10_000 });
  const press = async (page, ...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  itWith(CHROMIUM, 'opens on an overview with the counts of --stats', async () => {
    const { stderr, html } = written(SHAPES, '-p', FULL, '--stats');
    const [, attempts, counts] = /in all: (\d+) attempts, (.*)/.exec(stderr);
    await open(html, '', async (page) => {
      expect(await page.textContent('#counts')).to.include(attempts + counts);
      expect(await page.textContent('#cost')).to.include(
        `in estimated bytes${shapes().history.data.cost.total.join(' → ')}`,
      );
      expect(await texts(page, '#passes tbody tr:first-child > *')).to.eql(['mem2reg', '5', '5', '0', '252']);
    });
  });

  itWith(CHROMIUM, 'sorts a table by a column', async () => {
    await open(shapes().html, '', async (page) => {
      await page.click('#passes button:text-is("Pass")');
      const names = await texts(page, '#passes tbody th');
      expect(names).to.eql(names.toSorted());
    });
  });

  itWith(CHROMIUM, 'reverses the order at a second click, and keeps it over a reload', async () => {
    await open(shapes().html, '', async (page) => {
      await page.click('#functions button:text-is("Attempts")');
      await page.click('#functions button:text-is("Attempts")');
      await page.reload();
      expect((await texts(page, '#functions tbody a')).at(-1)).to.equal('@main');
    });
  });

  itWith(CHROMIUM, 'finds a function by a part of its name', async () => {
    await open(shapes().html, '', async (page) => {
      await page.getByLabel('Find a function').fill('CLA');
      expect(await texts(page, '#functions tbody th')).to.eql(['@clamp erased']);
    });
  });

  itWith(CHROMIUM, 'leads from the largest saving to its attempt', async () => {
    await open(shapes().html, '', async (page) => {
      await page.click('#savings a');
      await shows(page, '#attempt', 'mem2reg on @main: kept');
      expect(await page.textContent('#attempt-cost')).to.match(/^\d+ → \d+ estimated bytes, 65 less/);
    });
  });

  itWith(CHROMIUM, 'has a chart with axes and a legend', async () => {
    await open(shapes().html, '', async (page) => {
      expect(await texts(page, '#chart .label')).to.eql(['Listed attempt', 'Cost (estimated bytes)']);
      expect(await page.textContent('#chart figcaption')).to.match(/kept.*reverted.*failed.*A point is one attempt/);
    });
  });

  itWith(CHROMIUM, 'describes a point of the chart, and opens its attempt', async () => {
    await open(shapes().html, '', async (page) => {
      await page.hover('#chart svg', { position: { x: 80, y: 10 } });
      await shows(page, '.readout', 'Attempt 1, kept, −43 estimated bytes: mem2reg on @tiles');
      await page.click('#chart svg', { position: { x: 80, y: 10 } });
      await shows(page, '#attempt', 'mem2reg on @tiles: kept');
    });
  });

  itWith(CHROMIUM, 'says with which attempt an inner one was taken back', async () => {
    const inner = takenBack();
    await open(shapes().html, `#step=${inner.number}`, async (page) => {
      expect(await page.textContent('#attempt')).to.equal('inline-call on @main: taken back');
      expect(await page.textContent('#reason')).to.include(inner.parent.reason);
    });
  });

  itWith(CHROMIUM, 'holds the row that was folded in its address, for a reload and for Back', async () => {
    const inner = takenBack();
    await open(shapes().html, `#step=${inner.number}`, async (page) => {
      await page.click('[aria-expanded=true] .fold');
      expect(await page.locator('[aria-level="2"]').count()).to.equal(0);
      await page.reload();
      expect(await page.textContent('#attempt')).to.equal('inline on @main: reverted');
      expect(await page.textContent('#reason')).to.equal(inner.parent.reason);
      await page.goBack();
      await shows(page, '#attempt', 'inline-call on @main');
    });
  });

  itWith(CHROMIUM, 'says so if the address names what the run lacks', async () => {
    await open(shapes().html, '#step=9999&function=@none&layout=x', async (page) => {
      await shows(page, '.details', 'This run has no function @none.This page lists no attempt 9999.');
    });
  });

  const linesOfMix = () => {
    const { history } = shapes();
    return history.partNamed('@mix').text.map((version) => history.linesOf(version));
  };

  itWith(CHROMIUM, "shows a function's whole text side by side, or one side alone", async () => {
    const [before, after] = linesOfMix();
    await open(shapes().html, '#function=@mix', async (page) => {
      expect(await texts(page, '.cell:first-child:not(.empty)')).to.eql(before);
      expect(await texts(page, '.cell:last-child:not(.empty)')).to.eql(after);
      await page.getByLabel('After', { exact: true }).check();
      expect(await texts(page, '.cell')).to.eql(after);
    });
  });

  itWith(CHROMIUM, 'highlights the uses of a value that is clicked', async () => {
    const [, after] = linesOfMix();
    await open(shapes().html, '#function=@mix&layout=after', async (page) => {
      const round = page.locator('.value', { hasText: /^%round$/ });
      await round.first().click();
      expect(await texts(page, '.lit')).to.eql(after.join().match(/%round\b(?!\.)/g));
    });
  });

  itWith(CHROMIUM, 'lists the attempts that had a function as callee', async () => {
    await open(shapes().html, '#function=@mix&layout=diff', async (page) => {
      await page.click('[role=treeitem]:has-text("as callee")');
      expect(await page.textContent('#attempt')).to.equal('inline on @main: reverted');
      expect(await page.textContent('#diff .removed')).to.include('call i32 @mix');
    });
  });

  itWith(CHROMIUM, 'folds unchanged lines away, until they are asked for', async () => {
    await open(shapes().html, `#function=@main&layout=diff&step=${takenBack().number}`, async (page) => {
      await page.getByLabel('Whole text').uncheck();
      const count = await page.locator('.cell').count();
      await page.click('.gap');
      expect(await page.locator('.cell').count()).to.be.above(count);
    });
  });

  itWith(CHROMIUM, 'draws the rest of a long function as it comes into sight', async () => {
    const program = asProgram(parse(`define void @f() { ${'add i8 1, 1 '.repeat(250)} ret void }`));
    await open(record(program, 'dce').html, '#step=1', async (page) => {
      expect(await page.locator('.removed').count()).to.be.below(250);
      await page.press('.details', 'End');
      await shows(page, '.cell', 'ret void');
      expect(await page.locator('.removed').count()).to.equal(250);
    });
  });

  itWith(CHROMIUM, 'searches callees and reasons in any case', async () => {
    await open(shapes().html, '#search=AREA+Did+Not', async (page) => {
      expect(await texts(page, '[role=treeitem]')).to.have.length(1);
      expect(await page.textContent('#reason')).to.include('a call of @area: the cost did not fall');
    });
  });

  itWith(CHROMIUM, 'works by keyboard alone, and shows where the focus is', async () => {
    await open(shapes().html, '', async (page) => {
      const outline = (selector) =>
        page.$eval(selector, (element) => globalThis.getComputedStyle(element).outlineStyle);
      await press(page, 'Tab', 'Tab', 'Tab');
      await page.keyboard.type('AREA Did Not');
      expect(await texts(page, '[role=treeitem]')).to.have.length(1);
      expect(await outline('#search:focus')).to.equal('solid');
      await press(page, 'Enter', 'ArrowRight', 'ArrowDown');
      expect(await page.textContent('#attempt')).to.include('inline-call');
      expect(await outline('#tree:focus [aria-selected=true]')).to.equal('solid');
      await press(page, 'ArrowLeft', 'ArrowLeft');
      expect(await texts(page, '[role=treeitem]')).to.have.length(1);

      // Back to "Show all", which leaves the page once it is followed; then to the filter of outcomes.
      await press(page, 'Shift+Tab', 'Enter');
      await shows(page, '#tree:focus', 'mem2reg');
      await press(page, 'Shift+Tab', 'Shift+Tab', 'ArrowDown', 'ArrowDown');
      expect(await page.textContent('#matches')).to.equal(`${shapes().history.counts.reverted} attempts listed`);
      await press(page, 'Tab', 'Tab', 'Tab', 'End');
      expect(await page.textContent('#reason')).to.include('a call of @area');
    });
  });

  itWith(CHROMIUM, 'passes an accessibility check in light and dark, and fits in 400 pixels', async () => {
    const { html } = record(asProgram(parse(readFileSync(SHAPES)), { passes: faulty }), 'mem2reg,crash,inline(dce)');
    await open(html, '', async (page) => {
      await page.evaluate(axe.source);
      for (const [colorScheme, width, hash] of [
        ['light', 1280, ''],
        ['dark', 400, ''],
        ['dark', 1280, 'function=@clamp&step=3'],
        ['light', 400, 'function=@clamp&step=3&layout=split'],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 720 });
        await page.evaluate(`location.hash = '${hash}'`);
        await page.waitForSelector(hash ? 'mark' : '#chart');
        const { violations } = await page.evaluate(`axe.run({ resultTypes: ['violations'] })`);
        expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).to.eql([]);
        expect(await page.evaluate('document.documentElement.scrollWidth')).to.be.at.most(width);
      }
    });
  });

  itWith(CHROMIUM, 'is written when a pass fails under --strict, and leads to the failure', async () => {
    const { status, html } = written(SHAPES, '--plugin', PLUGIN, '-p', 'crash', '--strict');
    expect(status).to.equal(3);
    await open(html, '', async (page) => {
      await page.click('#failures a');
      await shows(page, '.details', /crash on @mix: failed.*no xor, please.*%culprit/s);
    });
  });

  itWith([CHROMIUM, 'llvm-cxxfilt-22'], 'demangles names, and keeps the raw ones at hand', async () => {
    const source = `define internal i8 @_ZN2ns3oneEv() { ret i8 1 }
      define i8 @_ZN2ns4userEv() { %x = call i8 @_ZN2ns3oneEv()  ret i8 %x }`;
    await open(written(folder.write('in.ll', source), '-p', 'inline(dce)').html, '#search=NS::ONE', async (page) => {
      expect(await page.textContent('#attempt')).to.equal('inline on ns::user(): kept');
      expect(await page.textContent('#reason')).to.include('a call of ns::one():');
      await page.click('#attempt a');
      await shows(page, '#function', '@_ZN2ns4userEv');
    });
  });

  itWith(CHROMIUM, 'keeps names from the IR as text', async () => {
    const name = '</script><img src=x onerror=alert(1)><!--&step=1#%';
    const program = asProgram(parse(`define void @"${name}"() { %"${name}" = add i8 1, 1  ret void }`));
    await open(record(program, 'dce', { title: name }).html, '', async (page) => {
      await page.click('#functions tbody a');
      await shows(page, '#function h2', `@${name}`);
      expect(await page.textContent('#title')).to.equal(name);
      expect(await page.locator('img').count()).to.equal(0);
      expect(await page.textContent('#diff')).to.include(`%"${name}" = add`);
    });
  });

  itWith(CHROMIUM, 'shows MLIR', async () => {
    const source = `"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
      %0 = "arith.constant"() <{value = 1 : i32}> : () -> i32
      "func.return"() : () -> () }) : () -> ()`;
    const program = mlir.asProgram(mlir.parse(source));
    await open(record(program, 'dce').html, '#step=1', async (page) => {
      expect(await page.textContent('#attempt-cost')).to.include('2 → 1 instructions');
      expect(await page.textContent('#diff .removed')).to.include('arith.constant');
    });
  });

  itWith(CHROMIUM, 'shows a run in which nothing happened', async () => {
    const program = asProgram(parse('define void @f() { ret void }'));
    await open(record(program, 'dce').html, '', async (page) => {
      expect(await page.textContent('#cost')).to.include('no change');
      await page.click('nav a:text("Attempts")');
      await shows(page, '.details', 'No attempt matches');
    });
  });

  itWith(CHROMIUM, 'says what was tried in each of the largest savings', async () => {
    const { html } = record(bril({ nameOf, cost, print, passes: [dropNops] }), 'try(drop-nops)');
    await open(html, '', async (page) => {
      expect(await page.textContent('#savings a')).to.match(/^try\(drop-nops\) on /);
    });
  });

  itWith(CHROMIUM, "shows which moves of a long search paid, on an IR of one's own", async () => {
    const idle = { name: 'idle', run: (fn) => void fn.instrs[0].value++ };
    const pipeline = [search([idle], { rounds: 1500 }), search([dropNops], { rounds: 2 })];
    const { html, history } = record(bril({ nameOf, cost, print }), pipeline);
    expect(history.attempts.length).to.be.above(1000);
    await open(html, '', async (page) => {
      expect(await texts(page, '#passes tbody tr > :is(th, .saving)')).to.eql(['drop-nops', '3', 'idle', '0']);
      await page.click('nav a:text("Attempts")');
      await page.waitForSelector('#tree');
      expect(await page.locator('[role=treeitem]').count()).to.be.below(200);
      await page.press('#tree', 'End');
      expect(await page.textContent('#diff .removed')).to.equal('nop');
    });
  });
});
