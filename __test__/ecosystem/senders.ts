// Each sender's own signer and verifier, behind one shape. Where a library has no signer,
// node:crypto signs, and the tests confirm that the library accepts the result.
import { createHmac } from 'node:crypto';
import { defineScheme, type Scheme, type SchemeDefinition } from '../..';
import { importVendor, requireVendor } from '.';
import mux from '../../examples/schemes/mux.json';
import workos from '../../examples/schemes/workos.json';

type Headers = Record<string, string>;
/** Throws, rejects or gives `false` for a forgery. */
type Verify = (body: string, headers: Headers) => unknown;

export interface Vendor {
  scheme: Scheme;
  library: string;
  sign(body: string, key: string): Headers | Promise<Headers>;
  /** Its call that checks the signature alone, if it has one. */
  check?(key: string): Verify;
  /** Its call that also parses, if it has one. */
  parse?(key: string): Verify;
}

const seconds = (): number => Math.floor(Date.now() / 1000);
const hmac = (key: string, text: string): string =>
  createHmac('sha256', key).update(text).digest('hex');

function stripe(scheme: Scheme, header: string): Vendor {
  const { webhooks } = requireVendor('stripe');
  return {
    scheme,
    library: 'stripe',
    sign: (payload, secret) => ({
      [header]: webhooks.generateTestHeaderString({ payload, secret }),
    }),
    check: (key) => (body, headers) =>
      webhooks.signature.verifyHeader(body, headers[header], key, 300),
    parse: (key) => (body, headers) => webhooks.constructEvent(body, headers[header], key),
  };
}

function standardWebhooks(): Vendor {
  const { Webhook } = requireVendor('standardwebhooks');
  return {
    scheme: 'standard-webhooks',
    library: 'standardwebhooks',
    sign: (body, key, time = seconds()) => ({
      'webhook-id': 'msg_1',
      'webhook-timestamp': `${time}`,
      'webhook-signature': new Webhook(key).sign('msg_1', new Date(time * 1000), body),
    }),
    parse(key) {
      const webhook = new Webhook(key);
      return (body, headers) => webhook.verify(body, headers);
    },
  };
}

async function github(): Promise<Vendor> {
  const { sign, verify } = await importVendor('@octokit/webhooks-methods');
  return {
    scheme: 'github',
    library: '@octokit/webhooks-methods',
    sign: async (body, key) => ({ 'x-hub-signature-256': await sign(key, body) }),
    check: (key) => (body, headers) => verify(key, body, headers['x-hub-signature-256']),
  };
}

function slack(): Vendor {
  const { isValidSlackRequest } = requireVendor('@slack/bolt');
  return {
    scheme: 'slack',
    library: '@slack/bolt',
    sign: (body, key, time = seconds()) => ({
      'x-slack-request-timestamp': `${time}`,
      'x-slack-signature': `v0=${hmac(key, `v0:${time}:${body}`)}`,
    }),
    check: (signingSecret) => (body, headers) =>
      isValidSlackRequest({ signingSecret, body, headers }),
  };
}

function shopify(): Vendor {
  requireVendor('@shopify/shopify-api/adapters/node');
  const { shopifyApi, ApiVersion, LogSeverity } = requireVendor('@shopify/shopify-api');
  const { getHmac } = requireVendor('@shopify/shopify-api/test-helpers');
  return {
    scheme: 'shopify',
    library: '@shopify/shopify-api',
    sign: (body, key) => ({
      'x-shopify-hmac-sha256': getHmac(body, key),
      'x-shopify-api-version': ApiVersion.October25,
      'x-shopify-shop-domain': 'example.myshopify.com',
      'x-shopify-topic': 'orders/paid',
      'x-shopify-webhook-id': 'msg_1',
    }),
    check(apiSecretKey) {
      const { webhooks } = shopifyApi({
        apiKey: 'app',
        apiSecretKey,
        hostName: 'example.com',
        apiVersion: ApiVersion.October25,
        isEmbeddedApp: false,
        logger: { level: LogSeverity.Error },
      });
      return async (rawBody, headers) =>
        (await webhooks.validate({ rawBody, rawRequest: { method: 'POST', url: '/', headers } }))
          .valid;
    },
  };
}

function paddle(): Vendor {
  const { webhooks } = new (requireVendor('@paddle/paddle-node-sdk').Paddle)('unused');
  return {
    scheme: 'paddle',
    library: '@paddle/paddle-node-sdk',
    sign: (body, key, time = seconds()) => ({
      'paddle-signature': `ts=${time};h1=${hmac(key, `${time}:${body}`)}`,
    }),
    check: (key) => (body, headers) =>
      webhooks.isSignatureValid(body, key, headers['paddle-signature']),
  };
}

function muxVendor(): Vendor {
  const { webhooks } = new (requireVendor('@mux/mux-node').Mux)({ tokenId: '-', tokenSecret: '-' });
  return {
    scheme: defineScheme(mux as SchemeDefinition),
    library: '@mux/mux-node',
    sign: (body, key, time = seconds()) => ({
      'mux-signature': `t=${time},v1=${hmac(key, `${time}.${body}`)}`,
    }),
    check: (key) => (body, headers) => webhooks.verifySignature(body, headers, key),
    parse: (key) => (body, headers) => webhooks.unwrap(body, headers, key),
  };
}

// This library takes the parsed event and serialises it again.
function workosVendor(): Vendor {
  const { webhooks } = new (requireVendor('@workos-inc/node').WorkOS)('unused');
  return {
    scheme: defineScheme(workos as SchemeDefinition),
    library: '@workos-inc/node',
    sign: async (body, key, time = Date.now()) => ({
      'workos-signature': `t=${time}, v1=${await webhooks.computeSignature(time, JSON.parse(body), key)}`,
    }),
    parse: (secret) => (body, headers) =>
      webhooks.verifyHeader({
        payload: JSON.parse(body),
        sigHeader: headers['workos-signature'],
        secret,
      }),
  };
}

export const VENDORS: Record<string, () => Vendor | Promise<Vendor>> = {
  fullclass: () => stripe('fullclass', 'fullclass-signature'),
  stripe: () => stripe('stripe', 'stripe-signature'),
  'standard-webhooks': standardWebhooks,
  github,
  slack,
  shopify,
  paddle,
  mux: muxVendor,
  workos: workosVendor,
};
