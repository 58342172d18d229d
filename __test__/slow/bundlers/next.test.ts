// The manual's route in Next.js, on Node.js and on the edge: npm test -- bundlers
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { post } from '../../support/http';
import { copyPackages, ECOSYSTEM } from '../../support/packages';
import { assertVerifies, invoice, project, recipe, runRecipe, serve, ship } from './project';

const NEXT = 'node_modules/next/dist/bin/next';
const ROUTE = recipe('// app/webhooks/utilia/route.js');
const ENGINE = `
  import { engine } from 'hookvouch';
  export const POST = () => new Response(engine);`;
const ON_EDGE = "\nexport const runtime = 'edge';";

async function build(t, bundler, config) {
  const cwd = project(t, {
    'app/webhooks/utilia/route.js': ROUTE,
    'app/webhooks/edge/route.js': ROUTE + ON_EDGE,
    'app/engine/route.js': ENGINE,
    'app/engine/edge/route.js': ENGINE + ON_EDGE,
    ...(config && { 'next.config.mjs': config }),
  });
  copyPackages(ECOSYSTEM, ['next', 'react', 'react-dom'], cwd);
  await runRecipe(cwd, `node ${NEXT} build ${bundler}`);
  return cwd;
}

async function assertReceives(url, engineOnNode) {
  for (const route of [`${url}/webhooks/utilia`, `${url}/webhooks/edge`]) {
    await assertVerifies(route);
    const request = invoice();
    for (const outcome of ['handled', 'duplicate']) {
      assert.deepEqual(JSON.parse((await post(route, request)).body), { outcome });
    }
  }
  assert.equal((await post(`${url}/engine`, {})).body, engineOnNode);
  assert.equal((await post(`${url}/engine/edge`, {})).body, 'wasm');
}

const serveStandalone = (t, cwd) =>
  serve(t, ship(t, cwd, '.next/standalone'), [process.execPath, 'server.js']);

test('with no configuration, `next start` uses the addon', async (t) => {
  const cwd = await build(t, '');
  await assertReceives(
    await serve(t, cwd, [process.execPath, NEXT, 'start', '-H', '127.0.0.1']),
    'native',
  );
});

for (const bundler of ['--turbopack', '--webpack']) {
  test(`a standalone build runs away from the project, ${bundler}`, async (t) => {
    const cwd = await build(t, bundler, "export default { output: 'standalone' };");
    await assertReceives(await serveStandalone(t, cwd), 'wasm');
  });

  test(`with serverExternalPackages it takes the addon along, ${bundler}`, async (t) => {
    const cwd = await build(t, bundler, recipe('// next.config.mjs'));
    await assertReceives(await serveStandalone(t, cwd), 'native');
  });
}
