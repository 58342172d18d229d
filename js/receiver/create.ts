import { fastifyPlugin } from '../adapters/fastify';
import { fetchHandler } from '../adapters/fetch';
import { handleFunction } from '../adapters/handle';
import { lambdaHandler } from '../adapters/lambda';
import { nodeListener } from '../adapters/node';
import type { Upload } from '../adapters/upload';
import type { Scheme } from '../definition';
import type { Store } from '../stores/store';
import type { WebhookEvent } from '../types';
import type { UtiliaEvent } from '../utilia/types';
import { consoleLog } from './console-log';
import { createPipeline, type Parts } from './pipeline';
import { processJob } from './process';
import type { Observer } from './report';
import { readSettings, type Options } from './settings';
import { sharing } from './shared';
import { reportStoreFaults } from './store-faults';
import type {
  Handlers,
  OpenHandlers,
  OutcomeReport,
  QueryTx,
  Receiver,
  ReceiverOptions,
  UtiliaHandlers,
} from './types';
import { UnderWay } from './under-way';
import { forget, ready } from './upkeep';

type GivesRows = { query(text: string): Promise<{ rows: unknown[]; rowCount: number | null }> };

type ForUtilia<Tx> = ReceiverOptions<UtiliaEvent, Tx, UtiliaHandlers<NoInfer<Tx>>>;
type StoreOf<Tx> = undefined extends Tx ? unknown : { store: Store<Tx> };

/** A receiver for UTILIA, whose handlers get typed events. */
export function createReceiver<Name extends 'utilia', Tx = undefined>(
  options: ForUtilia<Tx> & { scheme: Name },
): Receiver;
/** For UTILIA, a lone type argument that is the store's transaction names `tx`, not the event. */
export function createReceiver<Tx>(
  options: ForUtilia<Tx> & { scheme: 'utilia' } & StoreOf<Tx>,
): Receiver;
/**
 * An endpoint that answers 2xx only once an event is handled or queued, and that skips repeats.
 * With a SQL store, what a handler writes through `tx` happens exactly once.
 */
export function createReceiver<Event = WebhookEvent, Tx = undefined>(
  options: ReceiverOptions<Event, Tx>,
): Receiver;
/** With handlers that each name an event type of their own. */
export function createReceiver<Name extends Scheme, Tx = undefined>(
  options: ReceiverOptions<WebhookEvent, Tx, OpenHandlers<WebhookEvent, NoInfer<Tx>>> & {
    scheme: Name;
  },
): Receiver;
/** With `postgresStore` and one type argument, after which TypeScript would not infer `Tx`. */
export function createReceiver<Event>(
  options: ReceiverOptions<Event, GivesRows, Handlers<Event, QueryTx>>,
): Receiver;
/** With another SQL store and one type argument. To give `tx` its type, write `<Event, Tx>`. */
export function createReceiver<Event>(options: ReceiverOptions<Event, unknown>): Receiver;
export function createReceiver(options: Options): Receiver {
  const onOutcome = options?.onOutcome ?? consoleLog();
  return assemble(options, (report) => onOutcome(report), options?.onOutcome !== undefined);
}

/** `body` is absent if the headers were refused before a stream was read. */
export type ObservedRequest = Omit<Upload, 'body'> & { body: Uint8Array | undefined };

/** For the command, which shows each request beside its report. */
export function createObservedReceiver(
  options: Options,
  observe: (report: OutcomeReport, request: ObservedRequest | undefined) => unknown,
): Receiver {
  const observeWithRequest: Observer = (report, arrival) =>
    observe(report, arrival?.upload && { ...arrival.upload, body: arrival.body?.bytes });
  return assemble(options, observeWithRequest, true);
}

function assemble(options: Options, observe: Observer, hearsAll: boolean): Receiver {
  const settings = readSettings(options);
  const { queue } = options;
  const parts: Parts = {
    settings,
    share: sharing(settings),
    underWay: new UnderWay(),
    observe,
    hearsAll,
  };
  const receive = createPipeline(parts);
  reportStoreFaults(settings, observe);
  return {
    handle: handleFunction(receive),
    node: nodeListener(receive),
    fetch: fetchHandler(receive),
    fastify: fastifyPlugin(receive, settings.scheme),
    lambda: lambdaHandler(receive),
    process: (job) => processJob(parts, job),
    forget: (id, forgetOptions) => forget(settings, id, forgetOptions),
    ready: () => ready(settings, queue),
    close: () => parts.underWay.close(),
  };
}
