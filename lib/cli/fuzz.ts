export async function fuzz(_a: unknown, _b: unknown): Promise<void> {}
