import type { Hold } from '../adapters/budget';
import type { Body, Upload } from '../adapters/upload';
import type { Genuine } from '../engine/answers';
import type { HeaderReader } from '../headers';
import type { Scheme } from '../schemes';
import { visibleHeaders } from './headers';
import type { Source } from './result';
import type { Shared } from './shared';
import type { Turns } from './turns';

/** One request. `admit` fills it in, and it is a whole `Source` once its signature has passed. */
export class Arrival implements Source {
  readonly hold: Hold;
  readonly storeTurns: Turns;
  readonly lookUpTurns: Turns;
  upload!: Upload;
  headers!: HeaderReader;
  body: Body | undefined;
  genuine!: Genuine;
  readonly #scheme: Scheme;

  constructor(scheme: Scheme, { budget, storeTurns, lookUpTurns }: Shared) {
    this.#scheme = scheme;
    this.hold = budget.open();
    this.storeTurns = storeTurns;
    this.lookUpTurns = lookUpTurns;
  }

  get bytes(): Uint8Array {
    return this.body!.bytes;
  }

  get context(): unknown {
    return this.upload.context;
  }

  visibleHeaders(): Record<string, string> {
    return visibleHeaders(this.#scheme, this.headers.toRecord());
  }
}
