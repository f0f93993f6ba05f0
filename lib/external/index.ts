/**
 * Outside tools, such as LLVM's own, as passes and costs. It needs Node.js.
 * @module rewind-ir/tools
 */

export { demangle } from './demangle.js';
export { MissingToolError, type ToolOptions } from './toolchain.js';
export { machineCode, type MachineCodeCost } from './machine-code/cost.js';
export { ToolError } from './run-tool.js';
export { llvmCombinator, mlirCombinator } from './passes/optimizers.js';
export { toolPass } from './passes/tool-pass.js';
export { llvm } from './passes/llvm-pass.js';
export { mlir } from './passes/mlir-pass.js';
