// Rust hashes the store keys; this cuts its one string into their parts.
import type * as Api from '../api';
import type { Verified } from './result';
import type { Settings } from './settings';

const SCOPE_END = 16;
const KEY_END = SCOPE_END + 32;

export function entryOf(
  settings: Settings,
  { delivery, installationId = '' }: Verified,
): Api.StoreEntry {
  const { scheme, namespace, retentionMs, handlerTimeoutMs } = settings;
  const { id = '', signedAt = 0, body } = delivery;
  const keys = scheme.native.storeKeys(namespace, installationId, id, signedAt, body);
  return {
    scope: keys.slice(0, SCOPE_END),
    key: keys.slice(SCOPE_END, KEY_END),
    fingerprint: keys.slice(KEY_END) || undefined,
    retentionMs,
    handlerTimeoutMs,
  };
}

export function keyOfId(
  { scheme, namespace }: Settings,
  id: string,
  installationId: string,
): Api.StoreKey {
  const keys = scheme.native.storeKeys(namespace, installationId, id);
  return { scope: keys.slice(0, SCOPE_END), key: keys.slice(SCOPE_END) };
}
