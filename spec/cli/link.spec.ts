import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { CHROMIUM, withPage } from '../support/browser.js';
import { cli, itWith, output, projectPath, run, scratchFolder } from '../support/tools.js';

const SHAPES = `struct Shape { int kind, sides[6]; };
  __attribute__((noinline)) int area(const struct Shape *all, int count, int scale) {
    int sum = 0;
    for (int at = 0; at < count; at++) {
      const int *s = all[at].sides;
      switch (all[at].kind) {
        case 0: sum += s[0] * s[1] * scale; break;
        case 1: sum += s[0] * s[0] * 3 / scale; break;
        case 2: for (int i = 0; i < 6; i++) sum += s[i] * s[(i + 1) % 6]; break;
        case 3: sum -= s[2] ^ scale; break;
        default: sum += s[5] << 2;
      }
    }
    return sum;
  }
  __attribute__((noinline)) void grow(struct Shape *all, int count, int by) {
    for (int at = 0; at < count; at++) for (int i = 0; i < 6; i++) all[at].sides[i] += by * (at + i), all[at].kind = (at + by) % 5;
  }`;
const COMPUTE = `struct Shape { int kind, sides[6]; } shapes[9];
  int area(const struct Shape *, int, int); void grow(struct Shape *, int, int);
  volatile int nine = 9;
  int compute(void) { grow(shapes, nine, 2); int first = area(shapes, nine, 3); grow(shapes, nine - 2, nine); return first + area(shapes, nine - 1, nine); }`;
const MAIN = `${COMPUTE}\nint printf(const char *, ...);\nint main(void) { printf("%d\\n", compute()); }`;
const TOOLS = ['clang-22', 'ld.lld-22', 'opt-22', 'llc-22'];

describe('rewind-ir link', () => {
  const folder = scratchFolder();
  const here = (command, ...args) => output(command, args, { cwd: folder.path('') });
  const bytesOf = (name) => readFileSync(folder.path(name));
  const withTools = (title, body, ...more) => itWith([...TOOLS, ...more], title, body);

  function compile(sources, ...flags) {
    for (const [name, text] of Object.entries(sources))
      here('clang-22', '-Oz', '-flto', '-w', '-c', ...flags, folder.write(name, text));
  }

  const commandFor = (words) => ['clang-22', '-Oz', '-flto', '-fuse-ld=lld', ...words];
  const link = (flags, ...words) =>
    cli(['link', ...flags, '--', ...commandFor(words), '-o', 'small'], { cwd: folder.path('') });

  /** Links with and without the search, and expects a smaller program that prints the same. */
  function expectGain(flags, ...words) {
    here(...commandFor(words), '-o', 'plain');
    const result = link(flags, ...words);
    expect(result.status, result.stderr).to.equal(0);
    expect(here('./small')).to.equal(here('./plain'));
    expect(storedIn('small'), result.stderr).to.be.below(storedIn('plain'));
    return result;
  }

  function storedIn(name) {
    const [code, data] = here('llvm-size-22', name).split('\n')[1].trim().split(/\s+/).map(Number);
    return code + data;
  }

  const FEW = ['--rounds', '1'];
  const compileUsual = (...flags) => compile({ 'main.c': MAIN, 'shapes.c': SHAPES }, ...flags);

  withTools('leaves a smaller program, and reports the sizes of the two files', () => {
    compileUsual();
    const { stderr } = expectGain(FEW, 'main.o', 'shapes.o');
    const [after, before] = ['small', 'plain'].map((name) => storedIn(name).toLocaleString('en'));
    expect(stderr).to.match(
      new RegExp(`^stored: ${after} bytes, .* less than ${before}\nRAM: .*\ndeepest stack: [1-9]`, 'm'),
    );
  });

  withTools("gives the linker's message and status for a link that fails", () => {
    compileUsual();
    const { status, stderr } = link([], 'main.o');
    expect(status).to.equal(1);
    expect(stderr).to.equal(
      run('clang-22', [...commandFor(['main.o']).slice(1), '-o', 'small'], { cwd: folder.path('') }).stderr,
    );
  });

  for (const [what, compileFlags, linkFlags, advice] of [
    ['no bitcode', ['-fno-lto'], [], 'with -flto'],
    ['another linker', ['-fno-lto'], ['-fno-lto', '-fuse-ld=bfd'], '-fuse-ld=lld'],
  ]) {
    withTools(`leaves a link with ${what} as it is, and says in one line what to change`, () => {
      compileUsual(...compileFlags);
      here(...commandFor(['main.o', 'shapes.o', ...linkFlags]), '-o', 'plain');
      const { status, stderr } = link([], 'main.o', 'shapes.o', ...linkFlags);
      expect(status).to.equal(0);
      expect(stderr)
        .to.match(/^note: .*\n$/)
        .and.include(advice);
      expect(bytesOf('small').equals(bytesOf('plain'))).to.equal(true);
    });
  }

  describe('with all that a build may give it (long)', () => {
    withTools('takes a mixed archive from a response file, and keeps a constructor that dead code pulled in', () => {
      compile({ 'main.c': `${MAIN}\nvoid pulled(void);\nvoid unused(void) { pulled(); }`, 'shapes.c': SHAPES });
      const native =
        'int puts(const char *); void pulled(void) {} __attribute__((constructor)) static void first(void) { puts("first"); }';
      compile({ 'a native one with a long name.c': native }, '-fno-lto');
      here('llvm-ar-22', 'rc', 'libmixed.a', 'shapes.o', 'a native one with a long name.o');
      folder.write('inputs', 'main.o\n"-L." -lmixed\n');
      expectGain(FEW, '@inputs', '-Wl,--gc-sections');
      expect(here('./small')).to.match(/^first\n/);
    });

    withTools('takes a thin archive, bitcode for ThinLTO, and a source file, and leaves no file of its own', () => {
      compileUsual('-flto=thin');
      here('llvm-ar-22', 'rcT', 'libthin.a', 'shapes.o');
      const before = readdirSync(folder.path(''));
      expectGain(FEW, '-flto=thin', 'main.c', 'libthin.a');
      expect(readdirSync(folder.path(''))).to.have.members([...before, 'plain', 'small']);
    });

    withTools('keeps to a linker script, and writes the map of the result', () => {
      compileUsual('-ffunction-sections');
      folder.write('apart.ld', 'SECTIONS { .fast : { *(.text.grow) } } INSERT AFTER .text;\nINPUT(shapes.o)');
      expectGain(FEW, 'main.o', '-T', 'apart.ld', '-Wl,-Map,program.map');
      const sizeOf = (name, section) =>
        Number(new RegExp(`^\\${section} +(\\d+)`, 'm').exec(here('llvm-size-22', '-A', name))[1]);
      expect(sizeOf('small', '.fast')).to.equal(sizeOf('plain', '.fast'));
      expect(folder.read('program.map')).to.match(
        new RegExp(` ${sizeOf('small', '.text').toString(16)} +\\d+ \\.text\n`),
      );
    });

    withTools('keeps debug information and unwinding', () => {
      const main = `extern "C" { ${COMPUTE} int printf(const char *, ...); }
        struct Loud { ~Loud() { printf("unwound\\n"); } };
        __attribute__((noinline)) void fail() { Loud loud; throw compute(); }
        int main() { try { fail(); } catch (int value) { printf("%d\\n", value); } }`;
      compile({ 'main.cpp': main, 'shapes.c': SHAPES }, '-g');
      expectGain(['--rounds', '40'], 'main.o', 'shapes.o', '-lstdc++');
      expect(here('llvm-dwarfdump-22', '--name=area', 'small')).to.include('DW_TAG_subprogram');
    });

    for (const mark of ['hot', 'optnone']) {
      withTools(`leaves the code of a function that is marked ${mark} alone`, () => {
        compile({ 'main.c': MAIN, 'shapes.c': SHAPES.replace('noinline', `noinline, ${mark}`) });
        expectGain(['--rounds', '100'], 'main.o', 'shapes.o');
        const codeIn = (name) =>
          here('llvm-objdump-22', '--disassemble-symbols=area', '--no-show-raw-insn', name).match(/(?<=:\s+\t)\w+/g);
        expect(codeIn('small')).to.eql(codeIn('plain')).and.have.length.above(20);
      });
    }

    withTools('lets the stack not grow under --keep-stack', () => {
      compileUsual();
      expect(expectGain(['--rounds', '40', '--keep-stack'], 'main.o', 'shapes.o').stderr).to.match(
        /^deepest stack: .*(as before|less than)/m,
      );
    });

    withTools('gives the test linked programs, and leaves out what makes that fail', () => {
      compileUsual();
      const test = `sh ${folder.write('test.sh', '"$1" >/dev/null && llvm-objdump-22 -d "$1" | grep -q "jmpq.\\*%r.x$"')}`;
      link(['--rounds', '3', '--test', test], 'main.o', 'shapes.o');
      expect(run('sh', ['-c', `${test} ./small`], { cwd: folder.path('') }).status).to.equal(0);
      expect(link(['--test', 'false'], 'main.o', 'shapes.o').stderr).to.include('already fails the test');
    });

    withTools('gives one file for a number of rounds, whatever the number of jobs', () => {
      compileUsual();
      const [one, three] = ['1', '3'].map(
        (jobs) => link(['--rounds', '45', '--jobs', jobs], 'main.o', 'shapes.o') && bytesOf('small'),
      );
      expect(one.equals(three)).to.equal(true);
    });

    withTools('writes a page, and a journal that replays', () => {
      compileUsual();
      expectGain(['--rounds', '30', '--journal', 'journal', '--report', 'page.html'], 'main.o', 'shapes.o');
      expect(cli(['replay', folder.path('journal.ll'), folder.path('journal')]).status).to.equal(0);
      expect(folder.read('page.html')).to.include('small: link');
    });

    withTools(
      'shows the sizes of the two files on its page',
      async () => {
        compileUsual();
        expectGain([...FEW, '--report', 'page.html'], 'main.o', 'shapes.o');
        const [before, after] = ['plain', 'small'].map((name) => storedIn(name).toLocaleString('en'));
        await withPage(async (page) => {
          await page.goto(`file://${folder.path('page.html')}`);
          expect(await page.textContent('#cost')).to.include(`${before} → ${after}`);
          expect(await page.textContent('.note')).to.match(/flags: -[^]*RAM: [^]*deepest stack: /);
        });
      },
      CHROMIUM,
    );

    withTools('leaves a working program after Ctrl-C', async () => {
      compileUsual();
      here(...commandFor(['main.o', 'shapes.o']), '-o', 'plain');
      const test = `sh ${folder.write('test.sh', 'case $1 in *trial-*) touch started; esac')}`;
      const words = ['link', '--test', test, '--', ...commandFor(['main.o', 'shapes.o']), '-o', 'small'];
      const child = spawn(process.execPath, [projectPath('dist/cli/main.js'), ...words], { cwd: folder.path('') });
      while (!existsSync(folder.path('started'))) await new Promise((resolve) => setTimeout(resolve, 20));
      child.kill('SIGINT');
      expect(await once(child, 'close')).to.eql([0, null]);
      expect(here('./small')).to.equal(here('./plain'));
    });
  });

  describe('with a cache (long)', () => {
    const cached = (rounds) => ['--rounds', rounds, '--cache', 'kept'];

    withTools('gets as far again with no search, also after an edit', () => {
      compileUsual();
      expectGain(cached('60'), 'main.o', 'shapes.o');
      const saving = storedIn('plain') - storedIn('small');
      compile({ 'main.c': MAIN.replace('nine, 2', 'nine, 3') });
      expect(expectGain(cached('0'), 'main.o', 'shapes.o').stderr).to.include('(earlier searches)');
      expect(storedIn('plain') - storedIn('small')).to.be.at.least(0.8 * saving);
    });

    const foreign = {
      format: 'rewind-ir link 1',
      searches: 1,
      flags: ['-enable-ipra', '-o'],
      recipes: ['rm'],
      trials: [
        ['inline', 'main', 1, 1],
        ['what', 'area', 1, 1],
      ],
    };
    for (const [kind, text] of Object.entries({
      damaged: '{"format":"rewind-ir link 1","fla',
      foreign: JSON.stringify(foreign),
    })) {
      withTools(`is not misled by one that is ${kind}`, () => {
        compileUsual();
        mkdirSync(folder.path('kept'));
        folder.write('kept/small.json', text);
        expect(expectGain(cached('1'), 'main.o', 'shapes.o').stderr).not.to.include('ipra');
      });
    }
  });

  describe('for other targets (long)', () => {
    const exit = (code) =>
      `${COMPUTE}\nvoid _start(void) { register int status asm("${code.register}") = compute() & 127; asm volatile("${code.call}" :: "r"(status)); }`;
    for (const [runner, flags, code] of [
      ['qemu-arm', ['--target=thumbv7em-none-eabi', '-mcpu=cortex-m4'], { register: 'r0', call: 'movs r7, #1; svc 0' }],
      [
        'qemu-riscv32',
        ['--target=riscv32-unknown-elf', '-march=rv32imc'],
        { register: 'a0', call: 'li a7, 93; ecall' },
      ],
      ['qemu-aarch64', ['--target=aarch64-linux-gnu'], { register: 'w0', call: 'mov x8, #93; svc 0' }],
    ]) {
      withTools(
        `shrinks a program for ${runner}`,
        () => {
          compile({ 'main.c': exit(code), 'shapes.c': SHAPES }, ...flags);
          const words = [...flags, '-nostdlib', '-static', 'main.o', 'shapes.o'];
          here(...commandFor(words), '-o', 'plain');
          const { stderr } = link(['--rounds', '45'], ...words);
          const statusOf = (name) => run(runner, [folder.path(name)]).status;
          expect(statusOf('small')).to.equal(statusOf('plain')).and.be.a('number');
          expect(storedIn('small'), stderr).to.be.below(storedIn('plain'));
        },
        runner,
      );
    }

    withTools('shrinks WebAssembly that takes bitcode from a library', async () => {
      compile({ 'main.c': COMPUTE, 'shapes.c': SHAPES }, '--target=wasm32');
      here('llvm-ar-22', 'rc', 'libshapes.a', 'shapes.o');
      const words = ['--target=wasm32', '-nostdlib', 'main.o', '-L.', '-lshapes', '-Wl,--no-entry,--export=compute'];
      here(...commandFor(words), '-o', 'plain');
      const { stderr } = link(['--rounds', '30'], ...words);
      const resultOf = async (name) => (await WebAssembly.instantiate(bytesOf(name))).instance.exports.compute();
      expect(await resultOf('small')).to.equal(await resultOf('plain'));
      expect(bytesOf('small').length, stderr).to.be.below(bytesOf('plain').length);
    });
  });

  describe("in the manual's builds (long)", () => {
    const manual = readFileSync(projectPath('docs/guides/link.md'), 'utf8').replaceAll('--time 60', '--time 4');
    const block = (language) => new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'm').exec(manual)[1];

    /** Runs a build with the command on the PATH. */
    function build(text) {
      mkdirSync(folder.path('bin'));
      chmodSync(
        folder.write(
          'bin/rewind-ir',
          `#!/bin/sh\nexec '${process.execPath}' '${projectPath('dist/cli/main.js')}' "$@"\n`,
        ),
        0o755,
      );
      const env = { ...process.env, PATH: `${folder.path('bin')}:${process.env.PATH}`, CC: 'clang-22' };
      return output('sh', ['-c', `(${text}) 2>&1`], { cwd: folder.path(''), env });
    }

    for (const [tool, file, language, commands] of [
      ['make', 'Makefile', 'make', 'make && ./program'],
      ['cmake', 'CMakeLists.txt', 'cmake', 'cmake -B build && cmake --build build && build/program'],
    ]) {
      withTools(
        `works with ${tool}`,
        () => {
          for (const [name, text] of Object.entries({ 'main.c': MAIN, 'shapes.c': SHAPES, [file]: block(language) }))
            folder.write(name, text);
          expect(build(commands)).to.match(/^stored: .* less than[^]*^-?\d+$/m);
        },
        tool,
      );
    }

    withTools(
      'works with cargo, and the program still unwinds',
      () => {
        for (const name of ['src', '.cargo']) mkdirSync(folder.path(name));
        folder.write('Cargo.toml', '[package]\nname = "program"\nversion = "0.1.0"\nedition = "2021"\n');
        folder.write(
          'src/main.rs',
          'fn main() { println!("caught: {}", std::panic::catch_unwind(|| panic!()).is_err()); }',
        );
        folder.write('.cargo/config.toml', block('toml'));
        chmodSync(folder.write('small-link', block('shell').replace('--time 4', '--time 25')), 0o755);
        expect(build('cargo run --offline --release --target x86_64-unknown-linux-gnu')).to.include('caught: true');
        const cache = 'target/x86_64-unknown-linux-gnu/release/deps/.rewind-ir';
        expect(JSON.parse(folder.read(`${cache}/${readdirSync(folder.path(cache))[0]}`)).searches).to.equal(1);
      },
      'cargo',
    );
  });
});
