import { expect } from 'chai';
import { chmodSync } from 'node:fs';
import { historyIn } from '../support/history-page.js';
import { canonical, cli, compile, interpret, itWith, output, scratchFolder } from '../support/tools.js';

const PROGRAM = `#include <stdio.h>
  struct Far { char pad[400]; int a, b, c; } far;
  __attribute__((noinline)) static int step(int x) { return x * 7 + 3; }
  __attribute__((noinline)) int first(int a, int b, int c) { return step(a) + step(b) * a + step(c) * b - c; }
  __attribute__((noinline)) int second(struct Far *f, int n) {
    for (int i = 0; i < n; i++) if (step(i) & 2) f->a += f->b + i; else f->b ^= f->c += n;
    return f->a + f->b + f->c;
  }
  int main(int argc, char **argv) { printf("%d %d\\n", first(argc, 2, 3), second(&far, argc + 9)); }`;

describe('rewind-ir tune', () => {
  const folder = scratchFolder();
  const withLlvm = (title, body) => itWith(['clang-22', 'opt-22', 'llc-22', 'lli-22'], title, body);
  let optimised;
  function input() {
    optimised ??= output('opt-22', ['-S', '-passes=default<Oz>'], { input: compile(PROGRAM, '-g') });
    return folder.write('in.ll', optimised);
  }
  function tune(...args) {
    const { status, stdout, stderr } = cli(['tune', input(), ...args]);
    expect(status, stderr).to.equal(0);
    return { stdout, stderr };
  }
  function script(name, text) {
    chmodSync(folder.write(name, `#!/bin/sh\n${text}\n`), 0o755);
    return folder.path(name);
  }
  function codeBytes(text) {
    output('llc-22', ['-relocation-model=pic', '-filetype=obj', '-o', folder.path('out.o')], { input: text });
    return Number(/^\.text +(\d+)/m.exec(output('llvm-size-22', ['-A', folder.path('out.o')]))[1]);
  }

  withLlvm('makes code smaller, says by how much, and gives one result for any number of jobs (long)', () => {
    const [journal, report] = [folder.path('journal'), folder.path('page.html')];
    const { stdout, stderr } = tune('--rounds', '45', '--jobs', '1', '--journal', journal, '--report', report);
    const [before, after] = [codeBytes(optimised), codeBytes(stdout)];
    expect(after).to.be.below(before);
    expect(stderr).to.match(new RegExp(`^code: ${after} bytes, .* less than ${before}$`, 'm'));
    expect(stderr)
      .to.match(/^\| convention +\|/m)
      .and.not.include('warning');
    const { cost, passes } = historyIn(folder.read('page.html')).data;
    expect([cost.unit, cost.total[0] - cost.total[1] >= before - after]).to.eql(['bytes', true]);
    for (const { name, saving } of passes.filter((row) => row.saving > 0))
      expect(
        stderr
          .replace(/ +/g, ' ')
          .split('\n')
          .find((line) => line.startsWith(`| ${name} |`)),
      ).to.include(`| ${saving} |`);
    expect(interpret(canonical(stdout))).to.eql(interpret(optimised));
    expect(cli(['replay', input(), journal], { env: { PATH: '' } }).stdout).to.equal(stdout);
    expect(folder.read('page.html')).to.include('convention');
    expect(tune('--rounds', '45', '--jobs', '3').stdout).to.equal(stdout);
  });

  itWith(
    ['opt-14', 'llc-14', 'opt-22', 'llc-22'],
    'works on typed pointers, with an old LLVM and with a new one',
    () => {
      const text = `define internal i32 @get(i32* %p) { %x = load i32, i32* %p  ret i32 %x }
      define i32 @f(i32* %p) { %x = call i32 @get(i32* %p)  ret i32 %x }`;
      for (const version of [14, 22]) {
        const tools = ['--opt-path', `opt-${version}`, '--llc-path', `llc-${version}`];
        const { stdout, stderr } = cli(['tune', folder.write('old.ll', text), '--rounds', '6', ...tools]);
        expect(stderr)
          .to.match(/^\| inline +\|/m)
          .and.not.include('warning');
        expect(canonical(stdout, 'opt-14')).not.to.include('@get');
      }
    },
  );

  withLlvm('bisects to a move that fails the test, and keeps the rest', () => {
    const test = script('test', '! grep -q preserve_mostcc "$1"');
    const { stdout, stderr } = tune('--rounds', '30', '--test', test, '--journal', folder.path('journal'));
    expect(stderr).to.include('the test first fails after the move convention on @step');
    expect(stdout).not.to.include('preserve_mostcc');
    expect(stdout).not.to.equal(cli(['opt', input()]).stdout);
    expect(interpret(canonical(stdout))).to.eql(interpret(optimised));
    expect(cli(['replay', input(), folder.path('journal')]).stdout).to.equal(stdout);
  });

  /** An llc that first runs `action` if it is to compile a whole module in which a convention has been changed. */
  const llcWith = (action) =>
    script(
      'llc',
      `text=$(cat)
      case "$* $text" in *-function-sections*) ;; *preserve_mostcc*) ${action};; esac
      printf '%s' "$text" | llc-22 "$@"`,
    );

  withLlvm('gives back the input if the whole module has grown', () => {
    const llc = llcWith(`text="$text\nmodule asm \\".zero 999\\""`);
    const { stdout, stderr } = tune('--rounds', '22', '--llc-path', llc);
    expect(stderr).to.include('the result is the input');
    expect(canonical(stdout)).to.equal(canonical(optimised));
  });

  withLlvm('keeps the trials that compile if the whole module does not', () => {
    const { stdout, stderr } = tune('--rounds', '30', '--llc-path', llcWith('exit 1'));
    expect(stderr).to.include('llc first fails after the move convention on @step');
    expect(stdout).not.to.include('preserve_mostcc');
    expect(codeBytes(stdout)).to.be.below(codeBytes(optimised));
  });

  for (const flag of ['--report', '--journal']) {
    withLlvm(`writes the result though ${flag} cannot be written`, () => {
      const { status, stderr } = cli([
        'tune',
        input(),
        '--rounds',
        '22',
        flag,
        '/dev/full',
        '-o',
        folder.path('out.ll'),
      ]);
      expect(status).to.equal(1);
      expect(stderr).to.include('cannot write /dev/full');
      expect(codeBytes(folder.read('out.ll'))).to.be.below(codeBytes(optimised));
    });
  }

  withLlvm('writes the journal though the result cannot be written', () => {
    const journal = folder.path('journal');
    expect(cli(['tune', input(), '--rounds', '22', '--journal', journal, '-o', '/dev/full']).status).to.equal(1);
    expect(codeBytes(cli(['replay', input(), journal]).stdout)).to.be.below(codeBytes(optimised));
  });

  const ONCE = '[ -e "$0.pressed" ] || { touch "$0.pressed"; kill -INT $PPID; sleep 1; }';
  const MOMENTS = {
    'while it measures the input': () => [
      script('llc', `case "$*" in *-filetype*) ${ONCE};; esac; exec llc-22 "$@"`),
      '--time',
      '1000',
    ],
    'while it searches': () => [
      script('llc', `echo >>"$0.log"\n[ $(wc -l <"$0.log") -lt 10 ] || ${ONCE}\nexec llc-22 "$@"`),
      '--time',
      '1000',
    ],
    'in its last check': () => [llcWith(ONCE), '--rounds', '22'],
  };
  for (const [moment, flagsFor] of Object.entries(MOMENTS)) {
    withLlvm(`writes the best so far on a Ctrl-C ${moment}`, () => {
      const { stdout, stderr } = tune('--llc-path', ...flagsFor());
      expect(stderr).to.match(/^Interrupted/m);
      expect(interpret(stdout)).to.eql(interpret(optimised));
    });
  }

  withLlvm('gives up on a second Ctrl-C (long)', () => {
    const llc = llcWith('kill -INT $PPID; sleep 1');
    const { signal, stdout } = cli(['tune', input(), '--rounds', '22', '--llc-path', llc]);
    expect(signal).to.equal('SIGINT');
    expect(stdout).to.equal('');
  });

  withLlvm('refuses, before any work, what it cannot do', () => {
    const refusal = (...args) => {
      const { status, stdout, stderr } = cli(['tune', ...args]);
      expect(stdout).to.equal('');
      return `${status} ${stderr}`;
    };
    expect(refusal(input(), '--test', 'false')).to.match(/^1 error: the input already fails/);
    expect(refusal(input(), '--llc-path', 'no-such-llc')).to.match(/^2 error: cannot run llc/);
    expect(refusal(input(), '--journal', input())).to.match(/^2 .*the input/);
    expect(refusal(folder.write('in.mlir', '"builtin.module"() ({ ^bb0: }) : () -> ()'))).to.match(
      /^2 .*needs LLVM IR/,
    );
  });
});
