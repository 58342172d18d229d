import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type { SchemeDefinition } from '../definition';

export interface ThrowawayKey {
  /** The key that signs. */
  secret: string;
  /** For a key pair: the key that verifies, written as senders show it. */
  publicKey?: string;
}

export function usesKeyPair({ algorithm }: SchemeDefinition): boolean {
  return algorithm !== undefined && !algorithm.startsWith('hmac-');
}

export function throwawayKey(definition: SchemeDefinition): ThrowawayKey {
  const encoding = definition.key === 'hex' ? 'hex' : 'base64';
  if (!usesKeyPair(definition)) return { secret: randomBytes(24).toString(encoding) };
  const isEd25519 = definition.algorithm === 'ed25519';
  const { privateKey, publicKey } = isEd25519
    ? generateKeyPairSync('ed25519')
    : generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const spki = publicKey.export({ type: 'spki', format: 'der' });
  return {
    secret: privateKey.export({ type: 'pkcs8', format: 'der' }).toString('base64'),
    // An Ed25519 key is shown bare, and those bytes end its SPKI.
    publicKey: (isEd25519 ? spki.subarray(-32) : spki).toString(encoding),
  };
}

export const KEY_PAIR_ADVICE =
  "Sign with a private key, and give the receiver its public one in place of the sender's. `hookvouch keygen` makes a pair.";
