// What a probe has to work with.
import type * as Api from '../../api';
import { resolveScheme, type Scheme } from '../../schemes';
import { signWith, type Signer } from '../../sign';
import { createTestSender } from '../../testing/sender';
import { DEFAULT_TIMEOUT_MS, toTransport, type Transport } from '../../testing/transport';
import { sampleEvent, type Sample } from '../sample';

export interface Target {
  url: URL;
  scheme: Api.Scheme;
  secret: string;
  installationId: string | undefined;
}

interface Variation {
  write?(event: Sample['event']): string;
  secret?: string;
  ageMs?: number;
  signer?: Signer;
  sample?: Sample;
}

export interface Probe {
  name: string;
  appliesTo?(scheme: Scheme): boolean;
  /** Every attempt that a real sender would make. The last one decides. */
  send(kit: Kit): Promise<Api.TestAttempt | readonly Api.TestAttempt[]>;
  fix: string;
  /** Whether a wrong answer is still safe. */
  isOnlyWarning?(status: number | undefined): boolean;
}

export class Kit {
  readonly scheme: Scheme;
  readonly post: Transport;

  constructor(private readonly target: Target) {
    this.scheme = resolveScheme(target.scheme);
    this.post = toTransport(target.url, DEFAULT_TIMEOUT_MS);
  }

  sample(): Sample {
    return sampleEvent(this.scheme, this.target.installationId);
  }

  /** A new event each time, so that a receiver's deduplication hides nothing. */
  sign(variation: Variation = {}): Api.SignedRequest {
    const { scheme, secret: realSecret } = this.target;
    const {
      write = JSON.stringify,
      secret = realSecret,
      ageMs = 0,
      signer = 'sign',
      sample = this.sample(),
    } = variation;
    return signWith(signer, write(sample.event), secret, {
      scheme,
      now: Date.now() - ageMs,
      id: sample.id,
      type: sample.type,
    });
  }

  send(variation?: Variation): Promise<Api.TestAttempt> {
    return this.post(this.sign(variation));
  }

  /** Sends with each signature header changed, or left out where `change` gives nothing. */
  sendWithSignatures(
    change: (value: string, name: string) => string | undefined,
    variation?: Variation,
  ): Promise<Api.TestAttempt> {
    const { body, headers } = this.sign(variation);
    for (const name of this.scheme.signature.headers.filter((known) => known in headers)) {
      const value = change(headers[name]!, name);
      if (value === undefined) delete headers[name];
      else headers[name] = value;
    }
    return this.post({ body, headers });
  }

  async sendMidRenewal(receiverHolds: 'previous' | 'new'): Promise<readonly Api.TestAttempt[]> {
    const { url, scheme, secret } = this.target;
    const [previous, next] =
      receiverHolds === 'new' ? [strangerKey(), secret] : [secret, strangerKey()];
    const sender = createTestSender({ scheme, secret: previous, to: url });
    sender.renewKey(next, { overlapDays: 1 });
    const { event, id, type } = this.sample();
    return (await sender.send(event, { id, type })).attempts;
  }
}

export function strangerKey(): string {
  return `whsec_${Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString('base64')}`;
}
