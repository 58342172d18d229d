// Against UTILIA's own SDK and Flask, both from PyPI.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { before, test } from 'node:test';
import express from 'express';
import { webhooks } from 'hookvouch';
import { githubPayloads } from '../../ecosystem';
import { check } from '../../support/cli';
import { KEY, OTHER_KEY, signed } from '../../support/fixtures';
import { post, serve } from '../../support/http';
import { receiveFromSevenSenders } from '../../support/one-app';
import { startServer } from '../../support/process';
import { typeErrors } from '../../support/typescript';
import { CASES } from '../../support/verdicts.cjs';
import DIFFERENCES from './differences.json';
import { installPython, python, sdk } from './environment';
import { toType } from './schema';

before(installPython);

const payloads = githubPayloads().map((payload) => JSON.stringify(payload));

test('329 real payloads signed by utilia-sdk come out of express.raw equal to JSON.parse', async (t) => {
  const events = [];
  const app = express().post('/', express.raw({ type: () => true }), (req, res) => {
    events.push(webhooks.parse(req.body, req.headers, KEY));
    res.end();
  });
  const url = await serve(t, app);
  for (const request of sdk(
    'sign',
    payloads.map((body) => ({ body, secret: KEY })),
  ))
    await post(url, request);
  assert.equal(events.length, 329);
  assert.deepEqual(
    events,
    payloads.map((body) => JSON.parse(body)),
  );
});

test('one Express app receives from utilia-sdk and six other senders', (t) =>
  receiveFromSevenSenders(t, (body, secret) => sdk('sign', [{ body, secret }])[0]));

test('utilia-sdk accepts what we sign, under either key of a renewal and no other', () => {
  const options = { now: Date.now() };
  for (const [secrets, verdict] of [
    [KEY, 'ok'],
    [OTHER_KEY, 'ok'],
    ['third', 'WEBHOOK_SIGNATURE_INVALID'],
  ]) {
    const jobs = payloads.map((payload) => {
      const { body, headers } = signed('utilia', payload, options, [KEY, OTHER_KEY]);
      return { bodyBase64: body.toString('base64'), headers, secrets, options };
    });
    assert.deepEqual(new Set(sdk('verify', jobs)), new Set([verdict]));
  }
});

test('utilia-sdk gives our verdict on every UTILIA case but the listed differences', (t) => {
  const cases = CASES.filter(({ name }) => name.startsWith('utilia'));
  const verdicts = sdk('verify', cases);
  const differing = cases.flatMap(({ name, parse }, index) =>
    verdicts[index] === parse ? [] : [[name, { ours: parse, theirs: verdicts[index] }]],
  );
  t.diagnostic(`${cases.length} cases, ${differing.length} differences`);
  assert.deepEqual(Object.fromEntries(differing), Object.assign({}, ...Object.values(DIFFERENCES)));
});

test('check passes the Flask receivers and fails the broken ones', async (t) => {
  const url = await startServer(t, python, [join(__dirname, 'receivers.py')], { env: { KEY } });
  const clean = { exit: 0, failed: [], warned: [] };
  assert.deepEqual(await check(`${url}/utilia/sound`, 'utilia'), clean);
  assert.deepEqual(await check(`${url}/fullclass`, 'fullclass'), clean);
  assert.deepEqual((await check(`${url}/utilia/no-clock`, 'utilia')).failed, [
    'stale, ten minutes old',
    'ten minutes in the future',
  ]);
  assert.equal((await check(`${url}/utilia/reserialised`, 'utilia')).exit, 1);
});

test("UTILIA's names and typed payloads are utilia-sdk's, field for field", async (t) => {
  const { names, schemas } = JSON.parse(execFileSync(python, [join(__dirname, 'payloads.py')]));
  const union = (texts) => texts.map((text) => `'${text}'`).join(' | ');
  const comparisons = Object.entries(schemas).map(
    ([name, schema]) =>
      `true satisfies Same<Listed<UtiliaEventOf<'${name}'>['data']>, ${toType(schema)}>;`,
  );
  const program = `
    import type { KnownUtiliaEventName, UtiliaEventOf, UtiliaPayloads } from 'hookvouch';
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
    type Listed<T> = { [Field in keyof T as string extends Field ? never : Field]: T[Field] };
    true satisfies Same<KnownUtiliaEventName, 'WEBHOOK_TEST' | ${union(names)}>;
    true satisfies Same<keyof UtiliaPayloads, ${union(Object.keys(schemas))}>;
    ${comparisons.join('\n')}`;
  t.diagnostic(`${names.length} names, ${comparisons.length} payloads`);
  assert.equal(await typeErrors(t, program), '');
  assert.match(await typeErrors(t, program.replace('willRetry:', 'willRetry?:')), /error TS/);
});
