/* Runs generated programs both in the interpreter and in lli, and compares all that they show. */
import { findGlobal, LlvmFunction, parse, Types } from '../../lib/llvm/index.js';
import { Scene } from '../../lib/llvm/comparison/input.js';
import { argumentsFor, OPENING_COUNT } from '../../lib/llvm/comparison/openings.js';
import { refines } from '../../lib/llvm/comparison/sights.js';
import { EVERY_RESULT } from '../../lib/llvm/comparison/trial.js';
import { Addresses } from '../../lib/llvm/interpreter/addresses.js';
import { Code } from '../../lib/llvm/interpreter/code.js';
import { Halt } from '../../lib/llvm/interpreter/halt.js';
import { DEFAULT_STEP_LIMIT, sharedVariables } from '../../lib/llvm/interpreter/interpret.js';
import { CALLER_BLOCK, Machine } from '../../lib/llvm/interpreter/machine.js';
import { hash } from '../../lib/llvm/interpreter/noise.js';
import { QuietWorld } from '../../lib/llvm/interpreter/quiet-world.js';
import { signatureOf } from '../../lib/llvm/interpreter/signatures.js';
import { lanesIn, Pointer, widthOf } from '../../lib/llvm/interpreter/values.js';
import { scalarOf } from '../../lib/llvm/ir/types.js';
import { output } from './tools.js';

const ROUNDS_PER_PROGRAM = 3;

/** Each value is printed as one line. */
const RUNTIME = `
@format = constant [6 x i8] c"%llu\\0A\\00"
declare i32 @printf(ptr, ...)
define void @print(i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  ret void
}
define void @dump(ptr %start, i64 %size) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr i8, ptr %start, i64 %index
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i64
  call void @print(i64 %wide)
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, %size
  br i1 %more, label %loop, label %done
done:
  ret void
}`;

/** The instructions that print each lane of `%v`. */
function printing(type) {
  const bits = `i${widthOf(type)}`;
  const lanes = Array.from({ length: type.length ?? 1 }, (_, at) => [
    type.kind === 'vector'
      ? `%l${at} = extractelement ${type} %v, i32 ${at}`
      : `%l${at} = bitcast ${type} %v to ${type}`,
    `%b${at} = bitcast ${scalarOf(type)} %l${at} to ${bits}`,
    `%w${at} = ${bits === 'i64' ? 'bitcast' : 'zext'} ${bits} %b${at} to i64`,
    `call void @print(i64 %w${at})`,
  ]);
  return lanes.flat().join('\n');
}

/** A body for a function that the program declares. As in the interpreter, it returns zero. */
function stub({ name, type: { returnType, parameters } }) {
  const isObserver = name.startsWith('observe.');
  const ending = returnType.kind === 'void' ? 'void' : `${returnType} 0`;
  const list = isObserver ? `${parameters[0]} %v` : parameters.join(', ');
  return `define ${returnType} @${name}(${list}) {\n${isObserver ? printing(parameters[0]) : ''}\nret ${ending}\n}`;
}

function constant(type, datum) {
  if (Array.isArray(datum)) return `${type} <${datum.map((lane) => constant(type.element, lane)).join(', ')}>`;
  if (datum instanceof Pointer) {
    const name = datum.object?.name.replace(/^@?/, '@');
    return name ? `ptr getelementptr (i8, ptr ${name}, i64 ${datum.offset})` : 'ptr null';
  }
  return type.kind === 'float' && datum !== 'poison'
    ? `${type} bitcast (i${type.width} ${datum} to ${type})`
    : `${type} ${datum}`;
}

/** The IR that makes one call, and the values that the interpreter expects it to print. Undefined if the run halts. */
function prepare(module, round) {
  const target = LlvmFunction.of(findGlobal(module, 'f'));
  const code = new Code(module);
  const world = new QuietWorld();
  const addresses = new Addresses(code.layout);
  const machine = new Machine(code, { addresses, world, choices: EVERY_RESULT, stepLimit: DEFAULT_STEP_LIMIT });
  const contents = Array.from({ length: CALLER_BLOCK.size }, (_, at) => hash(round, at) % (round % 2 ? 256 : 3));
  const shared = machine.callerBlock((at) => contents[at]);
  const head = code.named('f');
  const signature = signatureOf([head.terms], target.parameters.length);
  const { constants, parameterNames } = code.routineOf(head);
  const variables = sharedVariables(module).filter((name) => code.named(name).type.kind !== 'pointer');
  const scene = new Scene({ seed: round, opening: round, values: new Map() }, { addresses, constants });
  const given = argumentsFor({ head, signature, parameterNames, variables }, scene, machine);
  const args = given.values;
  let result;
  try {
    result = machine.run(head, signature, given);
  } catch (error) {
    if (error instanceof Halt) return undefined;
    throw error;
  }
  const objects = [shared, ...variables.map((name) => machine.globals.pointerTo(code.named(name)).object)];
  const { i8 } = Types.of(module.context);
  const shown = (type, datum) => lanesIn(datum).map((lane) => [scalarOf(type), lane]);
  const toLane = (byte) => (typeof byte === 'number' ? BigInt.asIntN(8, BigInt(byte)) : byte);
  const observed = world.calls.filter(({ name }) => name.startsWith('@observe.'));
  return {
    expected: [
      ...observed.flatMap((event) => shown(event.site.argumentTypes[0], event.arguments[0])),
      ...shown(target.returnType, result),
      ...objects.flatMap((object) =>
        object.read(0, object.size).map((cell) => [i8, toLane(machine.memory.toByte(cell))]),
      ),
    ],
    driver: `@memory = global [${CALLER_BLOCK.size} x i8] [${contents.map((byte) => `i8 ${byte}`).join(', ')}], align ${CALLER_BLOCK.size}
      define void @drive() {
        %v = call ${target.returnType} @f(${args.map((each, at) => constant(target.parameters[at].type, each)).join(', ')})
        ${printing(target.returnType)}
        ${objects.map(({ name, size }) => `call void @dump(ptr ${name.replace(/^@?/, '@')}, i64 ${size})`).join('\n')}
        ret void
      }`,
  };
}

/** Gives how many runs and values were compared, and a description of each run in which the two disagree. */
export function compareWithLli(texts) {
  const shared = new Set();
  const runs = [];
  // The two place objects at different addresses.
  for (const [index, text] of texts.filter((each) => !each.includes('ptrtoint')).entries()) {
    const module = parse(text);
    for (const each of LlvmFunction.allIn(module))
      if (!each.entry && !each.name.startsWith('llvm.')) shared.add(stub(each));
    for (const [line] of text.matchAll(/^(declare.*@llvm\.|%record).*/gm)) shared.add(line);
    for (let turn = 0; turn < ROUNDS_PER_PROGRAM; turn++) {
      const round = (7 * index + 11 * turn) % OPENING_COUNT;
      const run = prepare(module, round);
      if (run === undefined) continue;
      const ir = `${text.replace(/^(declare|target|%record).*/gm, '')}\n${run.driver}`.replace(
        /@(f|drive|memory|hidden|pointer|(helper|array|table|global)\d[\w.]*)\b/g,
        `$&.${runs.length}`,
      );
      runs.push({ ...run, text, ir });
    }
  }
  const calls = runs.map((_, index) => `call void @drive.${index}()`).join('\n');
  const input = [...shared, RUNTIME, ...runs.map(({ ir }) => ir), `define i32 @main() {\n${calls}\nret i32 0\n}`].join(
    '\n',
  );
  const printed = output('lli-22', ['-O0'], { input }).trim().split('\n');
  let next = 0;
  let values = 0;
  const disagreements = runs.flatMap(({ expected, text, driver }) => {
    const actual = expected.map(([type]) => BigInt.asIntN(widthOf(type), BigInt(printed[next++] ?? 0)));
    values += expected.filter(([, lane]) => typeof lane === 'bigint').length;
    const at = expected.findIndex(([type, lane], index) => !refines(type, lane, actual[index]));
    return at < 0
      ? []
      : `value ${at} is ${actual[at]}, not ${expected[at][1]}, in\n${text}\n${/%v = call.*/.exec(driver)}`;
  });
  if (next !== printed.length) disagreements.push(`lli printed ${printed.length} values, not ${next}`);
  return { runs: runs.length, values, disagreements };
}
