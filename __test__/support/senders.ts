// Every built-in sender, with keys and an address that suit it.
import { createECDH, createHash, createPrivateKey, createPublicKey } from 'node:crypto';
import { senderFiles } from '../../scripts/senders/files';

export const ADDRESS = 'https://hooks.example.com/webhooks';

const ED25519_PKCS8_START = Buffer.from('302e020100300506032b657004220420', 'hex');

function privateKeyOf(algorithm, d) {
  if (algorithm === 'ed25519') {
    const key = Buffer.concat([ED25519_PKCS8_START, d]);
    return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
  }
  const curve = createECDH('prime256v1').setPrivateKey(d);
  const point = curve.getPublicKey();
  const [x, y] = [1, 33].map((at) => point.subarray(at, at + 32).toString('base64url'));
  const key = { kty: 'EC', crv: 'P-256', d: d.toString('base64url'), x, y };
  return createPrivateKey({ key, format: 'jwk' });
}

/**
 * `secret` verifies, and is written as the sender shows it. `signingKey` signs: it is the same text,
 * or else the private key as PEM. The same `seed` gives the same keys.
 */
export function keysOf({ algorithm = 'hmac-sha256', key, keyPrefixes = [''] }, seed = 'current') {
  const bytes = createHash('sha256').update(seed).digest();
  if (algorithm.startsWith('hmac-')) {
    const secret = key === 'hex' ? bytes.toString('hex') : `whsec_${bytes.toString('base64')}`;
    return { secret, signingKey: secret };
  }
  const privateKey = privateKeyOf(algorithm, bytes);
  const der = createPublicKey(privateKey).export({ format: 'der', type: 'spki' });
  return {
    secret: keyPrefixes[0] + (algorithm === 'ed25519' ? der.subarray(-32) : der).toString(key),
    signingKey: privateKey.export({ format: 'pem', type: 'pkcs8' }),
  };
}

/** `options` suit `verify`, `parse`, `sign`, `explain`, a receiver and the test sender alike. */
export const SENDERS = senderFiles().map(({ about, definition }) => ({
  name: definition.name,
  about,
  definition,
  ...keysOf(definition),
  other: keysOf(definition, 'other'),
  options: {
    scheme: definition.name,
    ...(definition.signed.includes('{url}') && { url: ADDRESS }),
  },
}));

export const senderNamed = (wanted) => SENDERS.find(({ name }) => name === wanted);
