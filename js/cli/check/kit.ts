// What a probe has to work with.
import type { HandshakeDefinition, SchemeDefinition } from '../../definition';
import type { Fields } from '../../fields';
import { Endpoint, type EndpointOptions, type Signing } from '../../testing/endpoint';
import { shakeHands, type Credentials } from '../../testing/handshake';
import { createTestSender } from '../../testing/sender';
import type { Outgoing } from '../../testing/transport';
import type { TestAttempt, TestHandshake } from '../../testing/types';
import { sampleEvent, toPayload, writePayload, type Sample } from '../sample';
import { throwawayKey } from '../throwaway-key';

export interface Account {
  secret: string;
  verifyToken: string | undefined;
  tenant: string | undefined;
}

interface Variation extends Pick<Signing, 'signer' | 'url'> {
  samples?: Sample[];
  /** More fields for each event. */
  fields?: Fields;
  write?(payload: object): string;
  secret?: string;
  ageMs?: number;
}

export interface Probe {
  name: string;
  /** `false` if it makes no sense for this sender. */
  applies?: boolean;
  /** Every attempt that a real sender would make. The last one decides. */
  send(): Promise<TestAttempt | readonly TestAttempt[]>;
  fix: string;
  /** Whether a wrong answer is still safe. */
  isOnlyWarning?(status: number | undefined): boolean;
}

export class Kit {
  readonly endpoint: Endpoint;
  readonly definition: SchemeDefinition;

  constructor(
    private readonly destination: EndpointOptions,
    readonly account: Account,
  ) {
    this.endpoint = new Endpoint(destination);
    this.definition = this.endpoint.definition;
  }

  sample(): Sample {
    return sampleEvent(this.definition, { tenant: this.account.tenant });
  }

  strangerKey(): string {
    return throwawayKey(this.definition).secret;
  }

  /** A new event each time, so that a receiver's deduplication hides nothing. */
  sign(variation: Variation = {}): Outgoing {
    const {
      samples = [this.sample()],
      fields,
      write = (payload) => writePayload(this.definition, payload),
      secret = this.account.secret,
      ageMs = 0,
      ...signing
    } = variation;
    const now = Date.now() - ageMs;
    const events = samples.map(({ event }) => ({ ...event, ...fields }));
    const { id, type } = samples[0]!;
    const body = write(toPayload(this.definition, events, now));
    return this.endpoint.sign(body, secret, { ...signing, now, id, type });
  }

  send(variation?: Variation): Promise<TestAttempt> {
    return this.endpoint.deliver(this.sign(variation));
  }

  sendAltered(variation?: Variation): Promise<TestAttempt> {
    const request = this.sign({ ...variation, fields: { amount: 10 } });
    const text = Buffer.from(request.body).toString();
    return this.endpoint.deliver({
      ...request,
      body: Buffer.from(text.replaceAll(/(?<=amount(=|":))10/g, '99')),
    });
  }

  /** Sends with each signature header changed, or left out where `change` gives nothing. */
  sendWithSignatures(
    change: (value: string, name: string) => string | undefined,
    variation?: Variation,
  ): Promise<TestAttempt> {
    const request = this.sign(variation);
    const { headers } = request;
    for (const name of this.definition.signature.headers.map((known) => known.toLowerCase())) {
      const value = name in headers ? change(headers[name]!, name) : undefined;
      if (value === undefined) delete headers[name];
      else headers[name] = value;
    }
    return this.endpoint.deliver(request);
  }

  async sendMidRenewal(receiverHolds: 'previous' | 'new'): Promise<readonly TestAttempt[]> {
    const keys = [this.account.secret, this.strangerKey()];
    const [previous, next] = receiverHolds === 'new' ? keys.toReversed() : keys;
    const sender = createTestSender({ ...this.destination, secret: previous });
    sender.renewKey(next!, { overlapDays: 1 });
    const { event, id, type } = this.sample();
    const body = writePayload(this.definition, toPayload(this.definition, [event], Date.now()));
    return (await sender.send(body, { id, type })).attempts;
  }

  shakeHands(
    handshake: HandshakeDefinition,
    changes?: Partial<Credentials>,
  ): Promise<TestHandshake> {
    return shakeHands(this.endpoint, handshake, { ...this.account, now: Date.now(), ...changes });
  }
}
