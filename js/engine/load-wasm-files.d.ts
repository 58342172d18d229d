// scripts/lib/bundle.ts resolves these two imports.
declare module '*.wasm?base64' {
  const base64: string;
  export default base64;
}

declare module '*.wasm?module' {
  const compiled: object;
  export default compiled;
}
