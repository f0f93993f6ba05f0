import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { cli, interpret, itWith, projectPath } from '../support/tools.js';

const PLUGIN = projectPath('docs/examples/vectorize-stores.js');

function vectorized(input) {
  const args = ['opt', '-', '--plugin', PLUGIN, '-p', 'vectorize-stores', '--strict', '--stats'];
  const { status, stdout, stderr } = cli(args, { input });
  expect(status, stderr).to.equal(0);
  const functions = stdout.split('\ndefine ').slice(1);
  const names = functions.filter((each) => each.includes('store <')).map((each) => /@(\w+)/.exec(each)[1]);
  return { text: stdout, names, statistics: stderr };
}

describe('the example that vectorizes stores', () => {
  itWith('lli-22', 'keeps what pays and reverts what does not, and the program prints the same', () => {
    const before = readFileSync(projectPath('docs/examples/colors.ll'), 'utf8');
    const { text, names, statistics } = vectorized(before);
    expect(names).to.eql(['blend']);
    expect(statistics).to.match(/\| vectorize +\| +5 \| +1 \| +4 \|/);
    expect(interpret(text)).to.eql(interpret(before));
  });

  it('moves no access past what could notice, and claims only what all lanes did', () => {
    const pair = (name, between, type = 'i32') => `define void @${name}(ptr %p, ptr %q) {
      %next = getelementptr inbounds ${type}, ptr %p, i32 1
      store ${type} 0, ptr %p  ${between}  store ${type} 1, ptr %next  ret void }`;
    const increment = (name, between) => `define void @${name}(ptr %p, ptr %q) {
      %next = getelementptr inbounds i32, ptr %p, i32 1
      %a = load i32, ptr %p  ${between}  %b = load i32, ptr %next
      %x = add nuw nsw i32 %a, 1  %y = add nsw i32 %b, 1
      store i32 %y, ptr %next  store i32 %x, ptr %p  ret void }`;
    const { text, names } = vectorized(
      [
        'declare void @mayThrow() memory(none)',
        pair('plain', ''),
        pair('read', '%seen = load i32, ptr %q'),
        pair('thrown', 'call void @mayThrow()'),
        pair('padded', '', 'i24'),
        increment('undisturbed', ''),
        increment('overwritten', 'store i32 0, ptr %q'),
      ].join('\n'),
    );
    expect(names).to.eql(['plain', 'undisturbed']);
    expect(text).to.include('load <2 x i32>, ptr %p, align 4').and.include('add nsw <2 x i32>');
  });
});
