import { expect } from 'chai';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { itWith, output, projectPath, scratchFolder, SHAPES, shell } from './support/tools.js';

const PAGES = [
  'README.md',
  ...readdirSync(projectPath('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const TOOLS_NEEDED = { 'docs/tools.md': ['opt-22', 'llc-22', 'mlir-opt-22'] };

describe('the manual', () => {
  const folder = scratchFolder();

  function runExample(language, code) {
    if (language === 'sh') {
      // The npm commands are this very run, and the spec of the package.
      const { status, stderr } = shell(`set -e\n${code.replace(/^npm .*/gm, '')}`, { cwd: folder.path() });
      return void expect(status, stderr).to.equal(0);
    }
    const path = folder.write(/^\/\/ (\S+\.mjs)\n/.exec(code)?.[1] ?? `example.m${language}`, code);
    if (language === 'ts')
      output(projectPath('node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', '--target', 'es2023', path], {
        cwd: folder.path(),
      });
    const expected = [...code.matchAll(/\/\/ => (.*\n)/g)].map(([, line]) => line).join('');
    expect(output(process.execPath, [path.replace(/\.mts$/, '.mjs')], { cwd: folder.path() })).to.equal(expected);
  }

  for (const page of PAGES) {
    const text = readFileSync(projectPath(page), 'utf8');
    itWith(TOOLS_NEEDED[page] ?? [], `${page} has examples that work, and links that lead somewhere`, () => {
      mkdirSync(folder.path('node_modules'));
      symlinkSync(projectPath(''), folder.path('node_modules/rewind-ir'));
      mkdirSync(folder.path('node_modules/@babel'));
      for (const name of ['fast-check', 'rxjs', '@babel/core', 'postcss', 'svgo'])
        symlinkSync(projectPath(`node_modules/${name}`), folder.path(`node_modules/${name}`));
      copyFileSync(SHAPES, folder.path('shapes.ll'));
      for (const [, language, code] of text.matchAll(/^```(js|ts|sh)\n([^]*?)^```/gm)) runExample(language, code);
      const links = [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) => link);
      expect(links.filter((link) => !existsSync(projectPath(join(dirname(page), link))))).to.eql([]);
    });
  }

  it('npm start shows what was kept and what was taken back', () => {
    expect(output(process.execPath, [projectPath('docs/examples/tour.js')]))
      .to.match(/^kept /m)
      .and.match(/^reverted /m)
      .and.include('exactly: true');
  });
});
