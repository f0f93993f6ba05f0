/* Outside tools, such as LLVM's own, as steps and costs. Of all the entries, only this one needs Node.js. */
export { MissingToolError, type ToolOptions } from './toolchain.js';
export { machineCode, type MachineCodeCost } from './machine-code.js';
