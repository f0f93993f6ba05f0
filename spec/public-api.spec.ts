import { expect } from 'chai';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { output, projectPath, run, scratchFolder } from './support/tools.js';

describe('the public API', () => {
  const folder = scratchFolder();

  /** It also checks the package's declarations, with no types of Node.js at hand. */
  function compile(...files) {
    mkdirSync(folder.path('node_modules'));
    symlinkSync(projectPath(''), folder.path('node_modules/rewind-ir'));
    const flags = ['--strict', '--skipDefaultLibCheck', '--module', 'nodenext', '--target', 'es2023'];
    const { status, stdout } = run(projectPath('node_modules/.bin/tsc'), [...flags, ...files], { cwd: folder.path() });
    expect(status, stdout).to.equal(0);
  }

  it('has declarations that compile, in each entry and for both kinds of module', () => {
    const { exports } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
    const entries = Object.keys(exports).filter((entry) => exports[entry].types);
    const code = entries
      .map((entry, index) => `export * as entry${index} from 'rewind-ir${entry.slice(1)}';`)
      .join('\n');
    compile(folder.write('all.mts', code), folder.write('all.cts', code));
  });

  it('gives a pass the type of its unit with no annotation, and lets its options be an interface', () => {
    compile(folder.write('passes.mts', readFileSync(projectPath('spec/fixtures/unannotated-passes.mts'))));
  });

  it('exports each type that the declarations of a library with a dialect must name', () => {
    const [, table] = /```ts\n([^]*?)```/.exec(readFileSync(projectPath('docs/guides/dialect.md'), 'utf8'));
    const uses = `
      import type { InsertionPoint, Operation } from 'rewind-ir';
      export const builderAt = (point: InsertionPoint) => toy.at(point);
      export const viewsOf = (op: Operation) => [toy.view.call(op), toy.view.func(op), toy.view.branch(op), toy.view.repeat(op)] as const;
      export const run = (module: Operation) => toy.interpret(module, 'main', []);`;
    compile('--declaration', folder.write('library.mts', table + uses));
  });

  it('still compiles and runs a program that was written for release 0.1', () => {
    const code = readFileSync(projectPath('spec/fixtures/program-for-0.1.mts'), 'utf8');
    compile(folder.write('main.mts', code));
    const expected = [...code.matchAll(/\/\/ => (.*\n)/g)].map(([, line]) => line).join('');
    expect(output(process.execPath, [folder.path('main.mjs')])).to.equal(expected);
  });

  it('is refused by its check if a name or a member has no doc comment, or has the type any', () => {
    const exports = { '.': { types: './index.d.ts' } };
    folder.write('package.json', JSON.stringify({ name: 'sample', type: 'module', exports }));
    folder.write(
      'index.d.ts',
      `export declare const bare: number;
       /** Said. */
       export declare function run(options: { limit?: number }, loose: any): void;
       /** Said. */
       export interface Options {
         /** Said. */
         said: string;
         field: string;
         /** */
         empty: string;
       }
       /** Said. */
       export declare class Thing {
         private hidden;
         constructor();
         get size(): number;
         static of(): Thing;
       }`,
    );
    mkdirSync(folder.path('docs/api'), { recursive: true });
    const { status, stderr } = run(process.execPath, [projectPath('api.config.js')], { cwd: folder.path() });
    expect(stderr.split('\n').filter((line) => line.includes(' has '))).to.have.members([
      'bare has no doc comment',
      'run.options.limit has no doc comment',
      'run.loose has the type any',
      'Options.field has no doc comment',
      'Options.empty has no doc comment',
      'Thing.constructor(); has no doc comment',
      'Thing.size has no doc comment',
      'Thing.of has no doc comment',
    ]);
    expect(status).to.equal(1);
  });
});
