/* Programs that a search for size would break, if it could. Each is built as a user would build it, and run. */
import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { cli, itWith, output, projectPath, scratchFolder, shell } from '../support/tools.js';

const TOOLS = ['clang-22', 'opt-22', 'llc-22', 'llvm-size-22', 'llvm-nm-22'];

describe('a program after tune (long)', () => {
  const folder = scratchFolder();
  const inFolder = (command, ...args) => output(command, args, { cwd: folder.path() });
  const withLlvm = (title, body) => itWith(TOOLS, title, body);

  /** Makes `plain.o` and `tuned.o` of a source file, and returns what tune reported. */
  function build(source, { flags = ['-Oz'], rounds = 40, clang = 'clang-22', name = 'in.c' } = {}) {
    folder.write(name, source);
    inFolder(clang, ...flags, '-w', '-S', '-emit-llvm', name, '-o', 'plain.ll');
    const { status, stderr } = cli(['tune', 'plain.ll', '--rounds', `${rounds}`, '-o', 'tuned.ll'], {
      cwd: folder.path(),
    });
    expect(status, stderr).to.equal(0);
    for (const stem of ['plain', 'tuned'])
      inFolder(clang, ...flags, '-w', '-Xclang', '-disable-llvm-passes', '-c', `${stem}.ll`, '-o', `${stem}.o`);
    return stderr;
  }

  function expectToRunAlike(...others) {
    const outcomeOf = (stem) => {
      inFolder('clang++-22', ...others, `${stem}.o`, '-o', stem);
      const { status, stdout } = shell(`ulimit -s 8192; ./${stem}`, { cwd: folder.path() });
      return { status, stdout };
    };
    expect(outcomeOf('tuned')).to.eql({ ...outcomeOf('plain'), status: 0 });
  }

  const storedBytes = (file) => {
    const [text, data] = inFolder('llvm-size-22', file).match(/\d+/g);
    return Number(text) + Number(data);
  };

  withLlvm('indexes as it did with a narrow index that wraps', () => {
    build(`int printf(const char *, ...);
      int table[300];
      __attribute__((noinline)) int next_three(int *middle, signed char at) {
        return middle[(signed char)(at + 1)] + middle[(signed char)(at + 2)] + middle[(signed char)(at + 3)];
      }
      int main(void) {
        for (int i = 0; i < 300; i++) table[i] = i;
        volatile signed char last = 127;
        printf("%d\\n", next_three(table + 150, last));
      }`);
    expectToRunAlike();
  });

  withLlvm('takes no stack for a threaded interpreter whose dispatcher has been inlined', () => {
    build(`struct vm;
      typedef long handler(struct vm *);
      struct vm { handler *table[2]; long left, acc, counts[2]; };
      static long next(struct vm *m, int opcode, long times, long plus, long mask) {
        m->counts[opcode]++;
        m->acc = (m->acc * times + plus) & mask;
        if (--m->left == 0) return m->acc;
        return m->table[1 - opcode](m);
      }
      long add(struct vm *m) { return next(m, 0, 1, 300, -1); }
      long clip(struct vm *m) { return next(m, 1, 1, 0, 0xffff); }
      struct vm state = {{add, clip}, 5000000};
      int main(void) { state.table[0](&state); return 0; }`);
    expect(folder.read('tuned.ll')).not.to.include('@next');
    expectToRunAlike();
  });

  withLlvm('takes no stack for a loop of tail calls through another file', () => {
    const heads = 'long pong(long, long, long, long), ping(long, long, long, long), mix(long);';
    folder.write(
      'other.c',
      `${heads} long mix(long x) { return x & 255; }
      long pong(long n, long a, long b, long c) { return ping(n, b, c, a); }
      int main(void) { return ping(5000000, 1, 2, 3) < 0; }`,
    );
    inFolder('clang-22', '-Oz', '-c', 'other.c');
    const source = `${heads} long ping(long n, long a, long b, long c) {
        long x = mix(a), y = mix(b + x), z = mix(c + y);
        return n == 0 ? x + y + z : pong(n - 1, (a + x) & 255, (b + y) & 255, (c + z) & 255);
      }`;
    build(source, { rounds: 150 });
    expectToRunAlike('other.o');
  });

  for (const target of ['x86_64-linux-gnu', 'thumbv7m-none-eabi', 'aarch64-apple-macos']) {
    withLlvm(`needs no new routine of a runtime on ${target}`, () => {
      const type = target.startsWith('thumb') ? 'long long' : '__int128';
      const flags = [`--target=${target}`, '-O2', '-ffreestanding'];
      const copy = 'struct S { long a[7]; }; void copy(struct S *a, struct S *b) { *a = *b; }';
      build(`unsigned ${type} shift(unsigned ${type} x, int n) { return x << n; } ${copy}`, { flags, rounds: 5 });
      expect(inFolder('llvm-nm-22', '-u', 'tuned.o')).to.equal(inFolder('llvm-nm-22', '-u', 'plain.o'));
    });
  }

  withLlvm('has no memmove that calls itself', () => {
    const source = `typedef struct { char bytes[112]; } Chunk;
      void *memmove(void *to, const void *from, unsigned long n) { __builtin_memmove(to, from, sizeof(Chunk)); return to; }`;
    build(source, { flags: ['-O2', '-ffreestanding'], rounds: 5 });
    expect(output('llc-22', [], { input: folder.read('tuned.ll') })).not.to.match(/(call|jmp)q?\tmemmove/);
  });

  withLlvm('is no larger when another file shares its inline functions', () => {
    const includes = '#include <map>\n#include <string>\n#include <vector>\nusing namespace std;\n';
    folder.write(
      'other.cpp',
      `${includes}int most(const vector<string> &);
      int main() {
        vector<string> words{"a", "b", "a"};
        map<string, int> seen;
        for (auto &word : words) seen[word] += 2;
        return most(words) * 2 != seen.begin()->second;
      }`,
    );
    inFolder('clang++-22', '-Oz', '-c', 'other.cpp');
    const source = `${includes}int most(const vector<string> &words) {
        map<string, int> counts;
        for (auto &word : words) counts[word]++;
        return counts.begin()->second;
      }`;
    build(source, { clang: 'clang++-22', name: 'in.cpp', rounds: 25 });
    expectToRunAlike('other.o');
    expect(storedBytes('tuned')).to.be.at.most(storedBytes('plain'));
  });

  itWith([...TOOLS, 'make'], "has been compiled with the user's flags by the manual's Make rules", () => {
    const [, rules] = /```make\n([^]*?)```/.exec(readFileSync(projectPath('docs/guides/tune.md'), 'utf8'));
    const command = `${process.execPath} ${projectPath('dist/cli/main.js')}`;
    folder.write('Makefile', rules.replace('rewind-ir', command).replace('--rounds 300', '--rounds 3'));
    folder.write('counter.c', '_Thread_local int count; int next(void) { return ++count; }');
    inFolder('make', 'CC=clang-22', 'CFLAGS=-Oz -Werror -ffunction-sections -femulated-tls -DX', 'counter.o');
    expect(inFolder('llvm-size-22', '-A', 'counter.o')).to.include('.text.next');
    expect(inFolder('llvm-nm-22', 'counter.o')).to.include('__emutls_get_address');
  });

  withLlvm('is smaller by just what was reported, where functions share outlined code', () => {
    const writer = (n) => `int f${n}(int *p, int x) {
      port[0] = p[1] * x + p[2];
      if (p[${n}] > ${n}) { port[1] = p[3] >> 3; port[2] = p[4] ^ x; a += b; ext(a, c); }
      for (int i = 0; i < x; i++) { tab[i & 7] += get(i + ${n}); if (tab[${n & 7}] == 77) break; }
      c = b++; port[3] = p[5] + p[6] * p[7]; return x + ${n}; }`;
    const source = `extern volatile int port[16]; static int a, b, c, tab[8]; void ext(int, int); int get(int);
      ${[1, 2, 3, 4, 5, 6].map(writer).join('\n')}`;
    const report = build(source, { flags: ['--target=thumbv7em-none-eabi', '-mcpu=cortex-m4', '-Oz'], rounds: 30 });
    const savings = Array.from(report.matchAll(/(-?\d+) \|$/gm), ([, bytes]) => Number(bytes));
    expect(report).not.to.include('no smaller');
    expect(savings.reduce((sum, each) => sum + each, 0)).to.equal(storedBytes('plain.o') - storedBytes('tuned.o'));
  });
});
