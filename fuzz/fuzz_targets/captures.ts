// Any file gives a capture with headers and no more body than the file holds, or a plain refusal.
import assert from 'node:assert/strict';
import { readCapture } from '../../js/cli/capture';
import { Misuse } from '../../js/cli/command';

export function fuzz(file: Buffer): void {
  try {
    const { headers, body } = readCapture(file);
    assert.ok(headers.size > 0);
    // A byte that is not UTF-8 grows to three in a JSON capture.
    if (Buffer.isBuffer(body)) assert.ok(body.length <= 3 * file.length);
  } catch (error) {
    if (!(error instanceof Misuse)) throw error;
  }
}
