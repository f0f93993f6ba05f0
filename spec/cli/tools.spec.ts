import { expect } from 'chai';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { standInTools } from '../support/stand-in-tools.js';
import { canonical, cli, itWith, projectPath, run, SAVED, scratchFolder, SHAPES, shell } from '../support/tools.js';

const OPT = 'opt-22';

describe('the command, with outside tools', () => {
  const folder = scratchFolder();
  const { script, around } = standInTools(folder);
  const withoutTools = () => ({ env: { PATH: folder.path('empty') } });

  for (const flags of [
    ['-p', 'llvm(gvn)'],
    ['--cost', 'machine-code'],
  ]) {
    it(`says what to install for ${flags.join(' ')}, before it writes anything`, () => {
      const output = folder.path('out.ll');
      const { status, stderr } = cli(['opt', SHAPES, '-o', output, ...flags], withoutTools());
      expect(status).to.equal(2);
      expect(stderr).to.match(/cannot find (opt|llc) .*apt install llvm-22/);
      expect(existsSync(output)).to.equal(false);
    });
  }

  it('refuses to write a .bc file if there is no opt, and leaves the old one', () => {
    const { status, stderr } = cli(['opt', SHAPES, '-o', folder.write('out.bc', 'old')], withoutTools());
    expect(status).to.equal(2);
    expect(stderr).to.match(/^error: cannot write .*apt install llvm-22/);
    expect(folder.read('out.bc')).to.equal('old');
  });

  itWith('mlir-opt-22', "writes MLIR's bytecode to a .mlirbc file", () => {
    cli(['opt', folder.write('in.mlir', '"my.op"() : () -> ()'), '-o', folder.path('out.mlirbc')]);
    expect(folder.read('out.mlirbc')).to.match(/^ML.R/);
    expect(cli(['opt', folder.path('out.mlirbc')]).stdout).to.include('"my.op"');
  });

  it('gives a tool its arguments, and shows what it says to them', () => {
    const path = script('mine', 'echo "no use for $1" >&2; exit 1');
    const { status, stderr } = cli(['opt', SHAPES, '-p', 'llvm(gvn)', '--opt-path', path, '--opt-arg', '-x=a b']);
    expect(status).to.equal(2);
    expect(stderr).to.include('no use for -x=a b');
  });

  const SCRIPT_NAMES = {
    'in single quotes': ['--tool', "t=sh 'my tool.sh'"],
    'with a backslash': ['--tool', 't=cat|sh my\\ tool.sh'],
    'inside another command': ['--cost', `sh -c 'sh "my tool.sh"'`],
    'as the path of a tool': ['--opt-path', './my tool.sh'],
    'in an argument of a tool': ['--opt-arg=-load-pass-plugin=my tool.sh'],
  };
  for (const [title, flags] of Object.entries(SCRIPT_NAMES)) {
    it(`overwrites no script that is named ${title}`, () => {
      folder.write('my tool.sh', 'cat');
      const { stderr } = cli(['opt', SHAPES, ...flags, '-o', 'my tool.sh'], { cwd: folder.path() });
      expect(stderr).to.include('would overwrite');
      expect(folder.read('my tool.sh')).to.equal('cat');
    });
  }

  it('does not count the time in which it is suspended against a tool', () => {
    // The tool stops the command, and wakes it well after the time limit.
    script('tool', 'text=$(cat); kill -STOP $(cat pid); sleep 1.5; kill -CONT $(cat pid); printf %s "$text"');
    const command = `'${process.execPath}' '${projectPath('dist/cli/main.js')}' opt '${SHAPES}'`;
    const text = `echo $$ >pid; exec ${command} --tool t=./tool -p t --timeout 1 --strict`;
    const { status, stderr } = shell(text, { cwd: folder.path() });
    expect(status, stderr).to.equal(0);
  });

  itWith(['opt-14', OPT], 'says once, with its remedy, what fails every function', () => {
    const functions = (type) => [...'fgh'].map((name) => `define void @${name}(${type} %p) { ret void }`).join('\n');
    const warnings = (text, path) => cli(['opt', '-', '-p', 'llvm(gvn)', '--opt-path', path], { input: text }).stderr;
    expect(warnings(functions('ptr'), 'opt-14')).to.match(/^warning: .* 3 functions.*cannot read.*--opt-path\n$/);
    expect(warnings(functions('i8*'), OPT)).to.match(/^warning: .* 3 functions.*typed pointers.*--opt-path opt-14\n$/);
  });

  itWith('llc-22', "shows a tool's warning once", () => {
    const flags = ['--cost', 'machine-code', '--llc-arg=-mcpu=z80'];
    const { stderr } = cli(['opt', SHAPES, '-p', 'try(mem2reg),try(simplifycfg)', ...flags]);
    expect(stderr.match(/'z80' is not a recognized processor/g)).to.have.length(1);
  });

  itWith(OPT, 'writes a journal that replays without LLVM', () => {
    const journal = folder.path('journal');
    const passes = 'try(llvm(sroa)),best(llvm(gvn)|dce),llvm(default<O2>)';
    const { stdout, stderr } = cli(['opt', SHAPES, '-p', passes, '--strict', '--journal', journal]);
    expect(stdout, stderr).to.include('define').and.not.include('alloca');
    expect(cli(['replay', SHAPES, journal], withoutTools())).to.include({ status: 0, stdout });
  });

  /** An input, and the flags for an opt that crashes on it. */
  function crash() {
    const { path } = around(OPT, 'case "$input" in *" mul "*) echo "no mul" >&2; kill -ABRT $$;; esac');
    const input = folder.write('in.ll', 'define i8 @f(i8 %x) { %a = add i8 %x, 1  %m = mul i8 %a, %a  ret i8 %m }');
    return [input, '-p', 'llvm(gvn)', '--opt-path', path];
  }

  itWith(OPT, 'keeps the evidence of a crash, which repeats it', () => {
    const { status, stderr } = cli(['opt', ...crash(), '--on-failure', folder.path('evidence')]);
    expect(status, stderr).to.equal(0);
    expect(stderr).to.match(/llvm\(gvn\) failed on @f.*crashed with SIGABRT: no mul/);
    const [saved] = readdirSync(folder.path('evidence'));
    const repeated = run('sh', ['-c', `"${process.execPath}" ${folder.read(`evidence/${saved}/command.sh`)}`]);
    expect(repeated.status, repeated.stderr).to.equal(3);
  });

  itWith(OPT, 'reduces an input on which a tool crashes', () => {
    expect(cli(['reduce', ...crash()]).stdout)
      .to.include(' mul ')
      .and.not.include(' add ');
  });

  itWith(OPT, 'reads and writes bitcode, also through a --tool', () => {
    const bitcode = folder.path('shapes.bc');
    cli(['opt', SHAPES, '--tool', `mine=${OPT} -passes=sroa`, '-p', 'mine', '--strict', '-o', bitcode]);
    expect(readFileSync(bitcode, 'latin1')).to.match(/^BC\xc0\xde/);
    const expected = run(OPT, ['-S', '-passes=sroa'], { input: readFileSync(SHAPES) }).stdout;
    expect(canonical(cli(['opt', bitcode]).stdout)).to.equal(canonical(expected));
  });

  it('says how to convert bitcode if there is no opt', () => {
    const { stderr } = cli(['opt', folder.write('a.bc', Buffer.from('BC\xc0\xde', 'latin1'))], withoutTools());
    expect(stderr).to.include('this is LLVM bitcode: run llvm-dis on it first');
  });

  itWith(OPT, 'gives the words of opt for damaged bitcode', () => {
    const bitcode = run(OPT, [SHAPES, '-f'], { encoding: 'buffer' }).stdout;
    const { status, stderr } = cli(['opt', folder.write('damaged.bc', bitcode.subarray(0, 100))]);
    expect(status).to.equal(1);
    expect(stderr).to.match(/cannot read .*damaged\.bc: opt/);
  });

  const CUSTOM_FORM = 'func.func @f() {\n  return\n}\n';

  itWith('mlir-opt-22', "reads MLIR's custom form, however it was saved", () => {
    const path = folder.write('f.mlir', SAVED['UTF-16 from PowerShell'](CUSTOM_FORM));
    expect(cli(['opt', path]).stdout).to.include('"func.return"()');
  });

  it('says how to convert the custom form if there is no mlir-opt', () => {
    expect(cli(['opt', folder.write('f.mlir', CUSTOM_FORM)], withoutTools()).stderr).to.include('is in a custom form');
  });

  itWith('mlir-opt-22', 'gives the place of an error in the custom form', () => {
    const { status, stderr } = cli(['opt', folder.write('bad.mlir', CUSTOM_FORM.replace('return', 'return %x : i8'))]);
    expect(status).to.equal(1);
    expect(stderr).to.include('bad.mlir:2:10: error: use of undeclared SSA value');
  });

  itWith('llc-22', 'decides by machine code, in which dead code costs nothing', () => {
    const input = 'define i8 @f(i8 %x) {\n  %dead = add i8 %x, 1\n  ret i8 %x\n}\n';
    expect(cli(['opt', '-', '-p', 'try(dce)', '--cost', 'machine-code'], { input }).stdout).to.equal(input);
  });

  it('exits 3 if llc cannot measure the input', () => {
    const flags = ['--cost', 'machine-code', '--llc-path', script('llc', 'exit 9')];
    expect(cli(['opt', SHAPES, '-p', 'try(mem2reg)', ...flags]).status).to.equal(3);
  });
});
