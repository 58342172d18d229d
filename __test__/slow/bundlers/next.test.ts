// The manual's route in Next.js, on Node.js and on the edge: npm test -- bundlers
import assert from 'node:assert/strict';
import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { post } from '../../support/http';
import { copyPackages, ECOSYSTEM } from '../../support/packages';
import { folderWith } from '../../support/process';
import { assertVerifies, invoice, project, recipe, runRecipe, serve } from './project';

const NEXT = 'node_modules/next/dist/bin/next';
const ROUTE = recipe('// app/webhooks/utilia/route.js');
const ENGINE = `
  import { engine } from 'hookvouch';
  export const POST = () => new Response(engine);`;
const ON_EDGE = "\nexport const runtime = 'edge';";

const FRAMEWORK = ['next', 'react', 'react-dom'];

/** Tracing stops at a link out of the project, and tracing Next.js itself is most of a build's time. */
function linkFramework(folder) {
  for (const name of FRAMEWORK) {
    rmSync(join(folder, 'node_modules', name), { recursive: true, force: true });
    symlinkSync(join(ECOSYSTEM, 'node_modules', name), join(folder, 'node_modules', name));
  }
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

for (const bundler of ['--turbopack', '--webpack']) {
  test(`next build ${bundler}`, async (t) => {
    const cwd = project(t, {
      'app/webhooks/utilia/route.js': ROUTE,
      'app/webhooks/edge/route.js': ROUTE + ON_EDGE,
      'app/engine/route.js': ENGINE,
      'app/engine/edge/route.js': ENGINE + ON_EDGE,
    });
    // Turbopack does not follow such links.
    const isLinked = bundler === '--webpack';
    if (isLinked) linkFramework(cwd);
    else copyPackages(ECOSYSTEM, FRAMEWORK, cwd);

    async function buildStandalone(config) {
      writeFileSync(join(cwd, 'next.config.mjs'), config);
      await runRecipe(cwd, `node ${NEXT} build ${bundler}`);
      const shipped = folderWith(t);
      renameSync(join(cwd, '.next/standalone'), shipped);
      if (isLinked) linkFramework(shipped);
      return shipped;
    }

    const plain = await buildStandalone("export default { output: 'standalone' };");
    await t.test('`next start` uses the addon', async (it) => {
      rmSync(join(cwd, 'next.config.mjs'));
      const url = await serve(it, cwd, [process.execPath, NEXT, 'start', '-H', '127.0.0.1']);
      await assertReceives(url, 'native');
    });
    const advised = await buildStandalone(recipe('// next.config.mjs'));
    // So that nothing is found there by luck.
    rmSync(cwd, { recursive: true });

    await t.test('a standalone build runs away from the project', async (it) => {
      await assertReceives(await serve(it, plain, [process.execPath, 'server.js']), 'wasm');
    });
    await t.test('with serverExternalPackages it takes the addon along', async (it) => {
      await assertReceives(await serve(it, advised, [process.execPath, 'server.js']), 'native');
    });
  });
}
