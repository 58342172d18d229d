import type * as Api from '../api';
import { SERVICE_TIMEOUT_MS, within } from '../deadline';
import { checkOptionNames } from '../options';
import { fastifyPlugin } from '../adapters/fastify';
import { fetchHandler } from '../adapters/fetch';
import { lambdaHandler } from '../adapters/lambda';
import { nodeListener } from '../adapters/node';
import { consoleLog } from './console-log';
import { keyOfId } from './keys';
import { createPipeline } from './pipeline';
import { readSettings, type Options, type Settings } from './settings';

export type * from './types';

function create(options: Options): Api.Receiver {
  const settings = readSettings(options);
  const onOutcome = options.onOutcome ?? consoleLog();
  const receive = createPipeline(settings, (report) => onOutcome(report));
  return {
    handle: (request) =>
      receive(() => ({ body: request.body, headers: request.headers, isBorrowed: true })),
    node: nodeListener(receive),
    fetch: fetchHandler(receive),
    fastify: fastifyPlugin(receive),
    lambda: lambdaHandler(receive),
    forget: (id, forgetOptions) => forget(settings, id, forgetOptions),
  };
}

export const createReceiver = create as typeof Api.createReceiver;

async function forget(
  settings: Settings,
  id: unknown,
  options: { installationId?: unknown } = {},
): Promise<void> {
  checkOptionNames(options, ['installationId']);
  const { installationId = '' } = options;
  if (typeof id !== 'string' || id.trim() === '' || typeof installationId !== 'string') {
    throw new TypeError("forget() needs the delivery's id, and any installationId, as text.");
  }
  const key = keyOfId(settings, id.trim(), installationId.trim());
  await within(SERVICE_TIMEOUT_MS, settings.store.forget(key));
}
