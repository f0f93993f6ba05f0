import { expect } from 'chai';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { output, projectPath, run, scratchFolder } from './support/tools.js';

describe('the public API', () => {
  const folder = scratchFolder();

  it('still compiles and runs a program that was written for release 0.1', () => {
    const code = readFileSync(projectPath('spec/fixtures/program-for-0.1.mts'), 'utf8');
    mkdirSync(folder.path('node_modules'));
    symlinkSync(projectPath(''), folder.path('node_modules/rewind-ir'));
    const flags = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023'];
    output(projectPath('node_modules/.bin/tsc'), [...flags, folder.write('main.mts', code)], { cwd: folder.path() });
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
