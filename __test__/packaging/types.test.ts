import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as hookvouch from 'hookvouch';
import { ROOT } from '../support/fixtures';
import { execute } from '../support/process';

const page = readFileSync(join(ROOT, 'index.d.ts'), 'utf8');
const declared = (kinds) =>
  new Set(page.match(new RegExp(`(?<=^export declare (${kinds}) )\\w+`, 'gm')));

const TYPES_OF_0_1_0 = `
  Awaitable Claim ClockOptions CustomScheme Delivery ExpiringSecret Explanation ExplanationCause
  Handler HandlerContext Handlers KeyState KnownUtiliaEventName LambdaEvent LambdaResult
  MemoryStoreOptions Outcome OutcomeReport PostgresPool PostgresStoreOptions RawBody Receiver
  ReceiverOptions RedisClient RedisStoreOptions Reply RequestHeaders Scheme SchemeDefinition
  SchemeName Secret Secrets SecretsRequest SignOptions SignedRequest Store StoreEntry StoreKey
  TestAttempt TestDelivery TestSender TestSenderOptions UtiliaEvent UtiliaEventName
  UtiliaHandlers ValueSource Verifier VerifierOptions VerifyOptions WebhookErrorCode WebhookEvent`;

test('index.d.ts declares exactly the values that the package exports', () => {
  const exported = Object.keys(hookvouch).filter((name) => name !== 'default');
  assert.deepEqual(declared('const|function|class'), new Set(exported));
});

test('it still exports every type that version 0.1.0 did', () => {
  const types = declared('type|interface');
  assert.deepEqual(
    TYPES_OF_0_1_0.match(/\w+/g).filter((name) => !types.has(name)),
    [],
  );
});

test('it compiles by itself, with no skipLibCheck', async () => {
  const args = ['tsc', '--ignoreConfig', '--noEmit', '--strict', '--lib', 'es2023', 'index.d.ts'];
  const { code, stdout } = await execute('npx', args, { cwd: ROOT });
  assert.deepEqual([code, stdout], [0, '']);
});
