import * as fc from 'fast-check';
import { FLAGS_OF } from '../llvm/ir/opcodes.js';
import { statements, type Arm, type LoopStatement, type Operand, type Statement, type Test } from './llvm-recipes.js';
import { Recipes } from './shrink-recipes.js';

/** The text of a module with one function, `@f`. It is valid and ends on every input, though it may divide by zero. */
export function llvmFunction({ maxStatements = 12 }: { readonly maxStatements?: number } = {}): fc.Arbitrary<string> {
  return programs(0, maxStatements);
}

/** Like `llvmFunction`, with internal functions for `@f` to call. */
export function llvmModule({ maxStatements = 12 }: { readonly maxStatements?: number } = {}): fc.Arbitrary<string> {
  return programs(2, maxStatements);
}

function programs(maxHelpers: number, maxStatements: number): fc.Arbitrary<string> {
  const helpers = fc.array(statements(4, 1), { maxLength: maxHelpers });
  const recipes = new Recipes(fc.record({ showsAll: fc.boolean(), helpers, body: statements(maxStatements) }));
  return recipes.map(({ helpers, body, showsAll }) => writeModule(helpers, body, showsAll));
}

interface Named {
  readonly text: string;
  readonly width: number;
}

/** With `showsAll`, each result of arithmetic in `@f` is observed, so that a wrong one cannot hide in dead code. */
function writeModule(
  helpers: readonly (readonly Statement[])[],
  body: readonly Statement[],
  showsAll: boolean,
): string {
  const globals = new Set<string>();
  const callees: Named[] = [];
  const functions = helpers.map((each, index) => {
    const { text, width } = new FunctionWriter(globals, callees).write(`@helper${index}`, 'internal ', each);
    callees.push({ text: `@helper${index}`, width });
    return text;
  });
  functions.push(new FunctionWriter(globals, callees, showsAll).write('@f', '', body).text);
  return [...globals, ...functions].join('\n');
}

const PARAMETERS: readonly Named[] = [
  { text: '%d', width: 64 },
  { text: '%c', width: 8 },
  { text: '%b', width: 32 },
  { text: '%a', width: 32 },
];

class FunctionWriter {
  private readonly frame = new Set<string>();
  private readonly lines: string[] = [];
  /** The values that dominate the end of the text so far. */
  private scope = [...PARAMETERS];
  private block = 'entry';
  private count = 0;

  constructor(
    private readonly globals: Set<string>,
    private readonly callees: readonly Named[],
    private readonly showsAll = false,
  ) {}

  write(name: string, linkage: string, body: readonly Statement[]): Named {
    for (const each of body) this.statement(each);
    const { text, width } = this.scope.at(-1)!;
    const parameters = PARAMETERS.toReversed().map((each) => `i${each.width} ${each.text}`);
    const lines = [
      `define ${linkage}i${width} ${name}(${parameters.join(', ')}) {`,
      'entry:',
      ...this.frame,
      ...this.lines,
      `  ret i${width} ${text}`,
      '}',
      '',
    ];
    return { text: lines.join('\n'), width };
  }

  private statement(statement: Statement): unknown {
    const { width } = statement;
    const type = `i${width}`;
    const use = (operand: Operand): string => this.operand(operand, width);
    switch (statement.kind) {
      case 'binary':
        this.define(
          width,
          `${withFlags(statement.opcode, statement.flags)} ${type} ${use(statement.left)}, ${use(statement.right)}`,
        );
        return this.showsAll && this.statement({ kind: 'observe', width, left: { back: 0 } });
      case 'select':
        return this.define(
          width,
          `select i1 ${this.test(statement.test, width)}, ${type} ${use(statement.left)}, ${type} ${use(statement.right)}`,
        );
      case 'cast': {
        const opcode = statement.to < width ? 'trunc' : statement.signed ? 'sext' : 'zext';
        return (
          statement.to === width ||
          this.define(
            statement.to,
            `${withFlags(opcode, statement.flags)} ${type} ${use(statement.left)} to i${statement.to}`,
          )
        );
      }
      case 'load':
        return this.define(width, `load ${type}, ptr ${this.address(statement.place, width)}`);
      case 'store':
        return this.lines.push(`  store ${type} ${use(statement.left)}, ptr ${this.address(statement.place, width)}`);
      case 'observe':
        this.globals.add(`declare void @observe.${type}(${type})\n`);
        return this.lines.push(`  call void @observe.${type}(${type} ${use(statement.left)})`);
      case 'call': {
        const callee = this.callees[statement.callee % this.callees.length];
        const list = PARAMETERS.toReversed().map(
          (each, index) =>
            `i${each.width} ${this.operand(index % 2 === 0 ? statement.left : statement.right, each.width)}`,
        );
        return callee && this.define(callee.width, `call i${callee.width} ${callee.text}(${list.join(', ')})`);
      }
      case 'if':
        return this.join(
          statement.arms,
          width,
          (labels) => `br i1 ${this.test(statement.test, width)}, label %${labels[0]}, label %${labels[1]}`,
        );
      case 'switch': {
        const cases = (labels: string[]): string[] =>
          labels.slice(1).map((label, index) => `${type} ${index}, label %${label}`);
        const arms = statement.arms.slice(0, width === 1 ? 2 : undefined);
        return this.join(
          arms,
          width,
          (labels) => `switch ${type} ${use(statement.left)}, label %${labels[0]} [ ${cases(labels).join(' ')} ]`,
          true,
        );
      }
      default:
        return this.loop(statement, Math.max(width, 8));
    }
  }

  /** With one arm, or with `hasDirectEdge`, a last edge goes straight to the join. */
  private join(
    arms: readonly Arm[],
    width: number,
    terminator: (labels: string[]) => string,
    hasDirectEdge = arms.length === 1,
  ): void {
    const [labels, join] = [arms.map(() => this.fresh('arm')), this.fresh('join')];
    const entries = hasDirectEdge ? [`[ ${this.operand({ back: 0 }, width)}, %${this.block} ]`] : [];
    this.lines.push(`  ${terminator(hasDirectEdge ? [...labels, join] : labels)}`);
    const outer = this.scope;
    arms.forEach((arm, index) => {
      this.scope = [...outer];
      this.start(labels[index]);
      for (const each of arm.body) this.statement(each);
      entries.push(`[ ${this.operand(arm.result, width)}, %${this.block} ]`);
      this.lines.push(`  br label %${join}`);
    });
    this.scope = outer;
    this.start(join);
    this.define(width, `phi i${width} ${entries.join(', ')}`);
  }

  /** It counts between 0 and a bound below 8, so it ends. */
  private loop(
    { predicate, stride, flags, bound, start, testsFirst, exit, body, result }: LoopStatement,
    width: number,
  ): void {
    const type = `i${width}`;
    const [header, done, counter, next, sum] = ['loop', 'done', '%i', '%next', '%sum'].map((stem) => this.fresh(stem));
    const limit =
      'constant' in bound
        ? String(BigInt.asUintN(3, bound.constant))
        : this.emit(`and ${type} ${this.operand(bound, width)}, 7`);
    const isDown = predicate[1] === 'g';
    const [before, initial, outer] = [this.block, this.operand(start, width), this.scope];
    const leaving: string[] = [];
    const branch = (condition: string, value: string, target = this.fresh('body')): void => {
      leaving.push(`[ ${value}, %${this.block} ]`);
      this.lines.push(`  br i1 ${condition}, label %${target}, label %${done}`);
      if (target !== header) this.start(target);
    };
    // Tested last, a count that starts at its bound would step past it.
    const test = (value: string): string =>
      this.emit(
        `icmp ${predicate === 'ne' && !testsFirst ? 'ult' : predicate} ${type} ${value}, ${isDown ? 0 : limit}`,
      );

    this.lines.push(`  br label %${header}`);
    const phis = this.start(header);
    this.scope = [...outer, { text: sum, width }, { text: counter, width }];
    if (testsFirst) branch(test(counter), sum);
    if (exit) branch(this.test(exit, width), counter);
    for (const each of body) this.statement(each);
    const total = this.emit(`add ${type} ${sum}, ${this.operand(result, width)}`);
    const step = (predicate === 'ne' ? 1 : stride) * (isDown ? -1 : 1);
    this.lines.push(`  ${next} = ${withFlags('add', isDown ? flags & 2 : flags)} ${type} ${counter}, ${step}`);
    if (testsFirst) this.lines.push(`  br label %${header}`);
    else branch(test(next), total, header);
    const phi = (name: string, first: string, again: string): string =>
      `\n  ${name} = phi ${type} [ ${first}, %${before} ], [ ${again}, %${this.block} ]`;
    this.lines[phis] += phi(counter, isDown ? limit : '0', next) + phi(sum, initial, total);
    this.scope = outer;
    this.start(done);
    this.define(width, `phi ${type} ${leaving.join(', ')}`);
  }

  /** A global, one of two stack slots, or a part of a global array. Every slot is written before it is read. */
  private address(place: number, width: number): string {
    if (place === 1 || place === 2) {
      const slot = `%slot${place}.i${width}`;
      this.frame.add(`  ${slot} = alloca i${width}\n  store i${width} 1, ptr ${slot}`);
      return slot;
    }
    const isArray = place > 2 && width > 1;
    this.globals.add(
      isArray ? '@array = global [4 x i64] zeroinitializer\n' : `@global.i${width} = global i${width} 0\n`,
    );
    return isArray ? this.emit(`getelementptr inbounds i${width}, ptr @array, i32 ${place - 2}`) : `@global.i${width}`;
  }

  private test({ predicate, left, right }: Test, width: number): string {
    return this.emit(`icmp ${predicate} i${width} ${this.operand(left, width)}, ${this.operand(right, width)}`);
  }

  private operand(operand: Operand, width: number): string {
    if ('constant' in operand) return String(BigInt.asIntN(width, operand.constant));
    const fitting = this.scope.filter((each) => each.width === width);
    return fitting.at(-1 - (operand.back % fitting.length))?.text ?? '1';
  }

  private fresh(stem: string): string {
    return `${stem}${this.count++}`;
  }

  /** Returns the index of the label's line. */
  private start(label: string): number {
    this.block = label;
    return this.lines.push(`\n${label}:`) - 1;
  }

  private emit(instruction: string): string {
    const name = this.fresh('%v');
    this.lines.push(`  ${name} = ${instruction}`);
    return name;
  }

  private define(width: number, instruction: string): void {
    this.scope.push({ text: this.emit(instruction), width });
  }
}

function withFlags(opcode: string, bits: number): string {
  return [opcode, ...[...(FLAGS_OF.get(opcode) ?? [])].filter((_, index) => bits & (1 << index))].join(' ');
}
