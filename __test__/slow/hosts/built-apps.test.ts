import assert from 'node:assert/strict';
import { test } from 'node:test';
import { event, signed } from '../../support/fixtures';
import { succeed } from '../../support/process';
import { brief, withHeaders } from '../../support/receiver';
import { fromGuide, project } from './project';

const NEXT = 'node_modules/next/dist/bin/next';
const NO_PARSER = 'export const config = { api: { bodyParser: false } }';

test('Next.js receives in both routers, and a parsed API route is told what to export', async (t) => {
  const { cwd, env, start } = project(t, {
    'app/webhooks/utilia/route.js': fromGuide('// app/webhooks'),
    'pages/api/utilia.js': fromGuide('// pages/api'),
    'pages/api/parsed.js': fromGuide('// pages/api', [NO_PARSER, '']),
  });
  // Turbopack does not follow links out of the project.
  await succeed(process.execPath, [NEXT, 'build', '--webpack'], { cwd, env });
  const host = await start([NEXT, 'start', '--hostname', '127.0.0.1']);
  await host.assertAdvises(NO_PARSER, { path: '/api/parsed' });
  await host.assertReceives({ path: '/api/utilia', size: 200_000 });
  await host.assertReceives({ size: 200_000 });
});

test('SvelteKit receives, and its own limits are named', async (t) => {
  const { cwd, env, start } = project(t, {
    'src/routes/webhooks/utilia/+server.js': fromGuide('// src/routes'),
    'src/app.html': '%sveltekit.head%<div>%sveltekit.body%</div>',
    'src/routes/+page.svelte': 'Up',
    'svelte.config.js': `
      import adapter from '@sveltejs/adapter-node';
      export default { kit: { adapter: adapter(), csrf: { trustedOrigins: ['*'] } } };`,
    'vite.config.js': `
      import { sveltekit } from '@sveltejs/kit/vite';
      export default { plugins: [sveltekit()] };`,
  });
  await succeed(process.execPath, ['node_modules/vite/bin/vite.js', 'build'], { cwd, env });
  const host = await start(['build'], { HOST: '127.0.0.1' });
  await host.assertReceives();
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  assert.equal(await host.send(withHeaders(signed('fullclass'), form)), '200 handled');
  // The reply reaches a sender whose body was never read.
  assert.equal(await host.send({ body: Buffer.alloc(500_000) }), '400 refused SIGNATURE_MISSING');

  const { body, headers } = signed('fullclass');
  const { 'content-type': _, ...untyped } = headers;
  const url = `${host.base}/webhooks/utilia`;
  const response = await fetch(url, { method: 'POST', body, headers: untyped });
  assert.equal(
    brief({ status: response.status, body: await response.text() }),
    '500 failed BODY_MISSING',
  );
  assert.match(host.last('message').message, /no Content-Type/);
  assert.equal(await host.send({ body, headers }), '200 handled');

  const request = signed('fullclass', event('PAID', { note: 'x'.repeat(600_000) }));
  await host.assertAdvises('set BODY_SIZE_LIMIT', { code: 'BODY_INCOMPLETE', request });
  assert.match(host.last('error').error, /exceeds limit of 524288 bytes/);
  const advised = await start(['build'], { HOST: '127.0.0.1', BODY_SIZE_LIMIT: '5M' });
  assert.equal(await advised.send(request), '200 handled');
});
