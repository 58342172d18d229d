/** Such as `linux-x64-gnu` or `darwin-arm64`: the suffix of a binary and of its package. */
export function currentPlatform(): string {
  const { platform, arch } = process;
  return platform === 'linux'
    ? `linux-${arch}-${isMusl() ? 'musl' : 'gnu'}`
    : `${platform}-${arch}`;
}

function isMusl(): boolean {
  try {
    const { readFileSync }: typeof import('node:fs') = require('node:fs');
    // As UTF-8, which Node.js reads in one native call: any other encoding adds a millisecond.
    return /\/ld-musl-|\/musl\/libc\.so|-musl\/libc\.so/.test(
      readFileSync('/proc/self/maps', 'utf8'),
    );
  } catch {
    // A sandbox may hide /proc. The report is right too, but takes several milliseconds.
    const report = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
    return report.header.glibcVersionRuntime === undefined;
  }
}
