import { expect } from 'chai';
import { build } from 'esbuild';
import { readdirSync } from 'node:fs';
import { projectPath } from './support/tools.js';

describe('the source', () => {
  it('has no cycle of imports at run time', async () => {
    const sources = readdirSync(projectPath('lib'), { recursive: true }).filter((name) => /(?<!\.d)\.tsx?$/.test(name));
    const { metafile } = await build({
      absWorkingDir: projectPath('lib'),
      stdin: { contents: sources.map((name) => `import './${name}';`).join(''), resolveDir: projectPath('lib') },
      bundle: true,
      write: false,
      metafile: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
      logLevel: 'error',
    });
    const importsOf = (file) =>
      (metafile.inputs[file]?.imports ?? []).filter(({ kind }) => kind === 'import-statement').map(({ path }) => path);
    const cycles = [];
    const cleared = new Set();
    const visit = (file, path) => {
      if (path.includes(file)) return void cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
      if (cleared.has(file)) return;
      for (const next of importsOf(file)) visit(next, [...path, file]);
      cleared.add(file);
    };
    for (const file of sources) visit(file, []);
    expect(importsOf('ir/operation.ts')).to.include('ir/clone.ts');
    expect(cycles).to.eql([]);
  });
});
