import { expect } from 'chai';
import { machineCode } from '../../lib/external/index.js';
import { Tracker } from '../../lib/index.js';
import { asProgram, parse, reconcile } from '../../lib/llvm/index.js';
import { standInTools } from '../support/stand-in-tools.js';
import { itWith, output, scratchFolder } from '../support/tools.js';

const CASES = [1, 2, 3, 4, 5, 6];
const FUNCTIONS = {
  plain: 'define i32 @plain(i32 %a) nounwind { %x = add i32 %a, 1  ret i32 %x }',
  constant: 'define double @constant(double %a) nounwind { %x = fmul double %a, 1.25  ret double %x }',
  table: `define void @table(i32 %a) nounwind {
    switch i32 %a, label %out [ ${CASES.map((each) => `i32 ${each}, label %c${each}`).join(' ')} ]
    ${CASES.map((each) => `c${each}: call void @use(i32 ${each * each})  br label %out`).join('\n')}
    out: ret void }`,
  unwinds: 'define void @unwinds() uwtable { call void @use(i32 0)  call void @use(i32 1)  ret void }',
};
const X86 = 'x86_64-pc-linux-gnu';
const NOT_ELF = ['x86_64-apple-macosx', 'x86_64-pc-windows-msvc', 'wasm32-unknown-unknown'];
const LAYOUT = 'target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"\n';
const moduleOf = (functions, triple = X86, rest = '') =>
  `target triple = "${triple}"\ndeclare void @use(i32) nounwind\n${[functions].flat().join('\n')}\n${rest}`;

async function costsOf(text, options) {
  const module = parse(text);
  return machineCode(module, options).costs([...asProgram(module).units()]);
}

/** What `llvm-size` says of the sections whose names match. */
function sectionBytes(text, pattern, ...flags) {
  const object = output('llc-22', ['-filetype=obj', ...flags], { input: Buffer.from(text), encoding: 'buffer' });
  return bytesIn(object, pattern);
}

function bytesIn(object, pattern) {
  const rows = output('llvm-size-22', ['-A', '-'], { input: object }).matchAll(/^(\S+) +(\d+)/gm);
  return [...rows].reduce((sum, [, name, bytes]) => sum + (pattern.test(name) ? Number(bytes) : 0), 0);
}

describe('machineCode', () => {
  const { around } = standInTools(scratchFolder());
  const withLlc = (title, body) => itWith(['llc-22', 'llvm-size-22'], title, body);

  for (const triple of [X86, 'i686-pc-linux-gnu', 'aarch64_be-linux-gnu', 'thumbv7m-none-eabi', 'riscv64-linux-gnu']) {
    withLlc(`charges each function for its code, tables and constants on ${triple}`, async () => {
      const functions = [FUNCTIONS.plain, FUNCTIONS.constant, FUNCTIONS.table];
      const alone = functions.map((each) => sectionBytes(moduleOf(each, triple), /^\.(text|rodata|srodata|ARM\.ex)/));
      expect(await costsOf(moduleOf(functions, triple))).to.eql(alone);
    });
  }

  withLlc('charges for unwind data, alike in any batch', async () => {
    const [alone] = await costsOf(moduleOf(FUNCTIONS.unwinds));
    const [first, , last] = await costsOf(
      moduleOf([FUNCTIONS.unwinds, FUNCTIONS.plain, FUNCTIONS.unwinds.replace('@unwinds', '@again')]),
    );
    expect([first, last]).to.eql([alone, alone]);
    expect(alone - sectionBytes(moduleOf(FUNCTIONS.unwinds), /^\.text/)).to.be.within(20, 32);
  });

  withLlc('follows the PIC level, and takes more flags', async () => {
    const pic = moduleOf(FUNCTIONS.table, X86, '!llvm.module.flags = !{!0}\n!0 = !{i32 8, !"PIC Level", i32 2}');
    const expected = (model) => [sectionBytes(pic, /^\.(text|rodata)/, `-relocation-model=${model}`)];
    expect(expected('pic')).not.to.eql(expected('static'));
    expect(await costsOf(pic)).to.eql(expected('pic'));
    expect(await costsOf(pic, { args: ['-relocation-model=static'] })).to.eql(expected('static'));
  });

  withLlc('measures an unnamed function as a named one', async () => {
    const [named] = await costsOf(moduleOf(FUNCTIONS.plain));
    const both = [FUNCTIONS.plain.replace('@plain', '@0'), FUNCTIONS.plain];
    expect(await costsOf(moduleOf(both))).to.eql([named, named]);
  });

  for (const triple of NOT_ELF) {
    withLlc(`measures each function on ${triple}, whose objects are not ELF`, async () => {
      const [plain, table] = await costsOf(moduleOf([FUNCTIONS.plain, FUNCTIONS.table], triple));
      expect(plain).to.equal(sectionBytes(moduleOf(FUNCTIONS.plain, triple), /text|CODE/));
      expect(table).to.be.above(plain);
    });
  }

  withLlc('measures many functions in one run, and no state twice', async () => {
    const { path, runs } = around('llc-22');
    const module = parse(moduleOf(Object.values(FUNCTIONS)));
    const units = [...asProgram(module).units()];
    const { cost, costs } = machineCode(module, { path });
    const before = await costs(units);
    const checkpoint = Tracker.of(module.context).checkpoint();
    reconcile(units[0], moduleOf(FUNCTIONS.plain.replace('add i32 %a, 1', 'add i32 %a, 1000')));
    expect(await cost(units[0])).to.equal(before[0] + 3);
    expect(runs()).to.equal(2);
    checkpoint.revert();
    expect(await costs(units)).to.eql(before);
    expect(runs()).to.equal(2);
  });

  withLlc('shares a private constant out among its users, since a pass may have made it of their code', async () => {
    const user = (name) => `define i32 @${name}() nounwind { %x = load volatile i32, ptr @t  ret i32 %x }`;
    const costsWith = (linkage, ...names) =>
      costsOf(LAYOUT + moduleOf(names.map(user), X86, `@t = ${linkage} constant [25 x i32] zeroinitializer`));
    const [code] = await costsWith('dso_local', 'f');
    expect(await costsWith('private', 'f')).to.eql([code + 100]);
    expect(await costsWith('private', 'f', 'g')).to.eql([code + 50, code + 50]);
  });

  const FROM_C = '-Oz -w -fno-asynchronous-unwind-tables -fno-unwind-tables -S -emit-llvm -o - -xc'.split(' ');
  const compiled = (source, ...flags) => output('clang-22', [...FROM_C, ...flags, '-'], { input: source });
  const WRITE = 'port[0] = p[1] * a + p[2]; port[1] = p[3] >> 3; port[2] = p[4] ^ a;';
  const SUM = 'int sum(void) { return a++ + b++ + c++ + d++; }';
  const REAL_OBJECTS = {
    'hidden variables': [`__attribute__((visibility("hidden"))) extern int a, b, c, d; ${SUM}`, '-fPIC'],
    'merged variables on ARM': [`static int a, b, c, d; ${SUM}`, '--target=thumbv7m-none-eabi'],
    'merged variables on RISC-V': [`int a, b, c, d; ${SUM}`, '--target=riscv32-unknown-elf'],
    'variables on Mach-O': [`int a, b, c, d; ${SUM}`, '--target=arm64-apple-macos'],
    'outlined code': [
      `extern volatile int port[4]; void f(int *p, int a) { ${Array(5).fill(WRITE).join('port[3] = 0;')} }`,
      '--target=aarch64-none-elf',
    ],
    "AVR's chip": [
      'void put(unsigned); void f(char a, char b) { put(a * b); put(a * a); }',
      '--target=avr',
      '-mmcu=atmega328p',
    ],
    'the exceptions of WebAssembly': [
      'void put(int); void f() { try { put(2); } catch (...) { put(3); } }',
      '--target=wasm32',
      '-xc++',
      '-fwasm-exceptions',
    ],
  };
  for (const [title, [source, ...flags]] of Object.entries(REAL_OBJECTS)) {
    itWith(['clang-22', 'llc-22', 'llvm-size-22'], `counts ${title} as Clang's own object has them`, async () => {
      const text = compiled(source, ...flags);
      const args = ['-Oz', '-w', ...flags, '-Xclang', '-disable-llvm-passes', '-c', '-x', 'ir', '-', '-o', '-'];
      const object = output('clang-22', args, { input: Buffer.from(text), encoding: 'buffer' });
      expect(await costsOf(text)).to.eql([bytesIn(object, /^(\.text|__text|CODE|\.ARM\.exidx)/)]);
    });
  }

  itWith(['clang-22', 'llc-22'], 'charges the same in any batch, where llc outlines what functions share', async () => {
    const writer = (name) => `int ${name}(int *p, int a) { ${WRITE} return a; }`;
    const costsFor = (names) =>
      costsOf(compiled(`extern volatile int port[4]; ${names.map(writer).join('')}`, '--target=aarch64-linux-gnu'));
    const [alone] = await costsFor(['f']);
    expect(await costsFor([...'fghi'])).to.eql([alone, alone, alone, alone]);
  });

  const bad = FUNCTIONS.plain.replace('%a, 1', '%a, 4242');
  const llcRefusingBad = () => around('llc-22', 'case "$input" in *4242*) echo refused >&2; exit 1;; esac');

  withLlc('reports an input that llc cannot compile', async () => {
    const { path } = llcRefusingBad();
    const error = await costsOf(moduleOf([FUNCTIONS.table, bad]), { path }).catch((thrown) => thrown);
    expect(error.message).to.match(/^cannot measure @plain: .*refused/s);
  });

  withLlc('gives no finite cost to an edit that llc cannot compile', async () => {
    const { path } = llcRefusingBad();
    const module = parse(moduleOf([FUNCTIONS.table, FUNCTIONS.plain]));
    const units = [...asProgram(module).units()];
    const { costs } = machineCode(module, { path });
    await costs(units);
    reconcile(module, moduleOf([FUNCTIONS.table.replace('i32 36', 'i32 37'), bad]));
    const [good, refused] = await costs(units);
    expect(good).to.be.below(Infinity);
    expect(refused).to.equal(Infinity);
  });

  withLlc('measures the whole module with its data', async () => {
    const text = moduleOf(Object.values(FUNCTIONS), X86, '@data = global i64 7');
    expect(await machineCode(parse(text)).rootCost()).to.equal(sectionBytes(text, /^\.(text|rodata|eh_frame|data)/));
  });

  for (const triple of [X86, ...NOT_ELF]) {
    withLlc(`does not count the bytes of a variable that is filled with zeros on ${triple}`, async () => {
      const text = LAYOUT + moduleOf([], triple, '@zeros = global [100 x i8] zeroinitializer');
      expect(await machineCode(parse(text)).rootCost()).to.be.below(10);
    });
  }
});
