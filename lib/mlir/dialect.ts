import { checkOptions } from '../core/options.js';
import type { Context } from '../core/stream/context.js';
import { TRAIT_NAMES, type Dialect, type Traits } from '../ir/dialect.js';
import type { Operation } from '../ir/operation.js';
import { Type } from '../ir/type.js';

/** Traits by operation name. `'arith.*'` stands for every operation of a dialect that has no entry of its own. */
export type OperationTable = Readonly<Record<string, Traits>>;

/** The attributes that hold what is not in an operation's dictionary. No MLIR name is written like these. */
export const LOCATION = '<loc>';
export const PROPERTIES = '<properties>';
export const PREAMBLE = '<preamble>';
export const TRAILER = '<trailer>';

/** The lines that a module's file has before it or after it, such as the definitions of aliases. */
export function linesAround(module: Operation, side: typeof PREAMBLE | typeof TRAILER): string[] {
  return [module.attribute(side) ?? []].flat().map(String);
}

const BUILT_IN: readonly (readonly [Traits, string])[] = [
  [{ isolated: true, graph: true }, 'builtin.module gpu.module'],
  [{ isolated: true, function: true }, 'func.func llvm.func gpu.func spirv.func emitc.func'],
  [
    { terminator: true },
    'func.return llvm.return llvm.unreachable gpu.return cf.cond_br cf.switch llvm.cond_br llvm.switch',
  ],
  [{ terminator: true, branch: true }, 'cf.br llvm.br'],
  [{ terminator: true, pure: true }, 'scf.yield scf.condition affine.yield linalg.yield tensor.yield'],
  [{ transparent: true }, 'scf.if scf.for scf.execute_region scf.index_switch affine.if affine.for'],
  [{ removable: true }, 'memref.load memref.alloc memref.alloca affine.load'],
  [
    { pure: true },
    `arith.* math.* index.* complex.* ub.poison func.constant builtin.unrealized_conversion_cast affine.apply affine.min
     affine.max memref.dim memref.cast memref.subview tensor.cast tensor.dim tensor.empty tensor.extract
     tensor.extract_slice tensor.from_elements tensor.insert tensor.insert_slice vector.broadcast vector.extract
     vector.insert vector.shuffle llvm.add llvm.sub llvm.mul llvm.and llvm.or llvm.xor llvm.icmp llvm.select
     llvm.getelementptr llvm.mlir.constant llvm.mlir.undef llvm.mlir.poison llvm.mlir.zero`,
  ],
];

/** As in MLIR, an unknown operation has effects, and its regions may be graphs. */
export const UNKNOWN: Traits = { graph: true };

const createTable = (): Map<string, Traits> =>
  new Map(BUILT_IN.flatMap(([traits, names]) => names.split(/\s+/).map((name) => [name, traits] as const)));

/** Says what operations are, for one context, beside or in place of the built-in entries. Call it before any pass runs. */
export function declareOperations(context: Context, operations: OperationTable): void {
  const entries = Object.entries(operations);
  const bad = entries.find(([, traits]) => typeof traits !== 'object' || traits === null);
  if (bad) throw new TypeError(`the traits of ${bad[0]} must be an object, such as { pure: true }`);
  for (const [name, traits] of entries) checkOptions(`the operation ${name}`, traits, TRAIT_NAMES);
  for (const [name, traits] of entries) context.store(createTable).set(name, Object.freeze({ ...traits }));
}

/** MLIR, for `Operation.create` and `Builder.create`. */
export const mlir: Dialect = {
  name: 'mlir',
  locationAttribute: LOCATION,

  traits({ context, name }) {
    const table = context.store(createTable);
    return table.get(name) ?? table.get(`${name.slice(0, name.indexOf('.'))}.*`) ?? UNKNOWN;
  },

  calleeNames(op) {
    const callee = op.attribute('callee');
    return typeof callee === 'string' ? [callee.replace(/^@"?|"$/g, '')] : [];
  },
};

export function symbolNameOf(op: Operation): string | undefined {
  const name = op.attribute('sym_name');
  return typeof name === 'string' ? name.replace(/^"|"$/g, '') : undefined;
}

const createTypes = (): Map<string, Type> => new Map();

/** The interned type that is written `text`, such as `tensor<4xf32>`. Types are compared as text. */
export function mlirType(context: Context, text: string): Type {
  const types = context.store(createTypes);
  if (!types.has(text)) types.set(text, new Type(context, text));
  return types.get(text)!;
}

/** One type can be spelt in several ways, unless it is a single word. So only two such words surely differ. */
export function mayBeSameType(left: Type, right: Type): boolean {
  return left === right || /\W/.test(left.text + right.text);
}
