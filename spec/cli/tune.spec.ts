import { expect } from 'chai';
import { historyIn } from '../support/history-page.js';
import { standInTools } from '../support/stand-in-tools.js';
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
  const { script } = standInTools(folder);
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
  function codeBytes(text) {
    output('llc-22', ['-relocation-model=pic', '-filetype=obj', '-o', folder.path('out.o')], { input: text });
    return Number(/^\.text +(\d+)/m.exec(output('llvm-size-22', ['-A', folder.path('out.o')]))[1]);
  }

  describe('after 45 rounds (long)', () => {
    let known;
    /** The specs share one search. */
    function tuned() {
      const records = ['--journal', folder.path('journal'), '--report', folder.path('page.html')];
      known ??= {
        ...tune('--rounds', '45', '--jobs', '1', ...records),
        journal: folder.read('journal'),
        page: folder.read('page.html'),
      };
      return known;
    }

    withLlvm('has made the code smaller, and says by how much', () => {
      const { stdout, stderr } = tuned();
      const [before, after] = [optimised, stdout].map(codeBytes);
      expect(after).to.be.below(before);
      expect(stderr).to.match(new RegExp(`^code: ${after} bytes, .* less than ${before}$`, 'm'));
      expect(stderr).not.to.include('warning');
    });

    withLlvm('shows the bytes that it saved on the page', () => {
      const { stdout, page } = tuned();
      const { unit, total } = historyIn(page).data.cost;
      expect(unit).to.equal('bytes');
      expect(total[0] - total[1]).to.be.at.least(codeBytes(optimised) - codeBytes(stdout));
    });

    withLlvm('gives each move the same saving in its table and on the page', () => {
      const { stderr, page } = tuned();
      const rows = stderr.replace(/ +/g, ' ').split('\n');
      const moves = historyIn(page).data.passes.filter(({ saving }) => saving > 0);
      expect(moves.map(({ name }) => name)).to.include('convention');
      for (const { name, saving } of moves)
        expect(rows.find((row) => row.startsWith(`| ${name} |`))).to.include(`| ${saving} |`);
    });

    withLlvm('has kept what the program does', () => {
      expect(interpret(canonical(tuned().stdout))).to.eql(interpret(optimised));
    });

    withLlvm('has written a journal that replays without LLVM', () => {
      const { stdout, journal } = tuned();
      expect(cli(['replay', input(), folder.write('journal', journal)], { env: { PATH: '' } }).stdout).to.equal(stdout);
    });

    withLlvm('gives one result for any number of jobs', () => {
      expect(tune('--rounds', '45', '--jobs', '3').stdout).to.equal(tuned().stdout);
    });
  });

  for (const version of [14, 22]) {
    itWith(['opt-14', `opt-${version}`, `llc-${version}`], `works on typed pointers with LLVM ${version}`, () => {
      const text = `define internal i32 @get(i32* %p) { %x = load i32, i32* %p  ret i32 %x }
        define i32 @f(i32* %p) { %x = call i32 @get(i32* %p)  ret i32 %x }`;
      const tools = ['--opt-path', `opt-${version}`, '--llc-path', `llc-${version}`];
      const { stdout, stderr } = cli(['tune', folder.write('old.ll', text), '--rounds', '6', ...tools]);
      expect(stderr).to.match(/^\| inline +\|/m);
      expect(stderr).not.to.include('warning');
      expect(canonical(stdout, 'opt-14')).not.to.include('@get');
    });
  }

  withLlvm('bisects to a move that fails the test, and keeps the rest', () => {
    const test = script('test', '! grep -q preserve_mostcc "$1"');
    const { stdout, stderr } = tune('--rounds', '34', '--test', test, '--journal', folder.path('journal'));
    expect(stderr).to.include('the test first fails after the move convention on @step');
    expect(stdout).not.to.include('preserve_mostcc');
    expect(stdout).not.to.equal(cli(['opt', input()]).stdout);
    expect(interpret(canonical(stdout))).to.eql(interpret(optimised));
    expect(cli(['replay', input(), folder.path('journal')]).stdout).to.equal(stdout);
  });

  withLlvm('takes back a move that changes what a function does, with no test given', () => {
    const opt = script('opt', `opt-22 "$@" | sed -E 's/(add nsw i32 %[^,]*), 3/\\1, 0/'`);
    const { stdout, stderr } = tune('--rounds', '34', '--opt-path', opt);
    expect(stderr).to.match(/the move \S+ on @\w+ is taken back, since it changed its meaning on @/);
    expect(interpret(canonical(stdout))).to.eql(interpret(optimised));
  });

  withLlvm('says how much of the changed code it has compared', () => {
    expect(tune('--rounds', '26').stderr).to.match(/code of ([1-4]) of \1 changed functions?, and [1-9]\d+% of/);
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
    const { stdout, stderr } = tune('--rounds', '26', '--llc-path', llc);
    expect(stderr).to.include('the result is the input');
    expect(canonical(stdout)).to.equal(canonical(optimised));
  });

  withLlvm('keeps the trials that compile if the whole module does not', () => {
    const { stdout, stderr } = tune('--rounds', '50', '--seed', '2', '--llc-path', llcWith('exit 1'));
    expect(stderr).to.include('llc first fails after the move convention on @step');
    expect(stdout).not.to.include('preserve_mostcc');
    expect(codeBytes(stdout)).to.be.below(codeBytes(optimised));
  });

  for (const flag of ['--report', '--journal']) {
    withLlvm(`writes the result though ${flag} cannot be written`, () => {
      const outputs = [flag, '/dev/full', '-o', folder.path('out.ll')];
      const { status, stderr } = cli(['tune', input(), '--rounds', '26', ...outputs]);
      expect(status).to.equal(1);
      expect(stderr).to.include('cannot write /dev/full');
      expect(codeBytes(folder.read('out.ll'))).to.be.below(codeBytes(optimised));
    });
  }

  withLlvm('writes the journal though the result cannot be written', () => {
    const journal = folder.path('journal');
    expect(cli(['tune', input(), '--rounds', '26', '--journal', journal, '-o', '/dev/full']).status).to.equal(1);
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
    'in its last check': () => [llcWith(ONCE), '--rounds', '26'],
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
    const { signal, stdout } = cli(['tune', input(), '--rounds', '26', '--llc-path', llc]);
    expect(signal).to.equal('SIGINT');
    expect(stdout).to.equal('');
  });

  const REFUSED = {
    'an input that fails the test': [1, /^error: the input already fails/, () => [input(), '--test', 'false']],
    'an llc that is missing': [2, /^error: cannot run llc/, () => [input(), '--llc-path', 'no-such-llc']],
    'a journal in place of the input': [2, /the input/, () => [input(), '--journal', input()]],
    MLIR: [2, /needs LLVM IR/, () => [folder.write('in.mlir', '"builtin.module"() ({ ^bb0: }) : () -> ()')]],
  };
  for (const [what, [code, message, args]] of Object.entries(REFUSED)) {
    withLlvm(`refuses ${what}, before any work`, () => {
      const { status, stdout, stderr } = cli(['tune', ...args()]);
      expect(stderr).to.match(message);
      expect(status).to.equal(code);
      expect(stdout).to.equal('');
    });
  }
});
