/**
 * Outside tools, such as LLVM's own, as steps and costs. Of all the entries, only this one needs Node.js.
 * @module rewind-ir/tools
 */

export { demangle } from './demangle.js';
export { MissingToolError, type ToolOptions } from './toolchain.js';
export { machineCode, type MachineCodeCost } from './machine-code.js';
export { ToolError } from './run-tool.js';
export { llvmCombinator, mlirCombinator } from './steps/combinators.js';
export { toolPass } from './steps/tool-pass.js';
export { llvm } from './steps/llvm-step.js';
export { mlir } from './steps/mlir-step.js';
