// Real database servers on loopback, each with its own folder and port.
import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import Redis from 'ioredis';
import pg from 'pg';
import { requireVendor } from '../ecosystem';
import { eventually, findProgram, freePort, start, stop } from './process';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';

const redisServer = process.env.REDIS_SERVER ?? findProgram('redis-server');
const initdb = findProgram(
  'initdb',
  existsSync(DEBIAN_POSTGRES)
    ? readdirSync(DEBIAN_POSTGRES).map((version) => join(DEBIAN_POSTGRES, version, 'bin'))
    : [],
);

// Debian's `mysqld` is MariaDB. MYSQL_SERVER names the one to test, such as MySQL's own.
const mysqld = process.env.MYSQL_SERVER ?? findProgram('mysqld', ['/usr/sbin']);
const pgbouncer = findProgram('pgbouncer', ['/usr/sbin']);

/** The reason to skip, if the program is absent. In CI, that is a failure. */
function absence(path, name) {
  if (path !== undefined) return false;
  if (process.env.CI) throw new Error(`${name} is not installed, and CI must test against it.`);
  return `SKIPPED: ${name} is not installed, so its store was not tested`;
}

export const noRedis = () => absence(redisServer, 'redis-server');
export const noPostgres = () => absence(initdb, 'PostgreSQL');
export const noMysql = () => absence(mysqld, 'MySQL');
export const noPgBouncer = () => noPostgres() || absence(pgbouncer, 'PgBouncer');

const idOfNobody = (flag) => Number(execFileSync('id', [flag, 'nobody']));

/** A port, a folder and spawn options for a server that refuses to run as root. */
async function unprivileged(name) {
  const folder = mkdtempSync(join(tmpdir(), `hookvouch-${name}-`));
  const user = process.getuid() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  return { port: await freePort(), folder, options: { ...user, cwd: folder, stdio: 'ignore' } };
}

async function supervise(folder, launch, ping, crashSignal) {
  let child;
  const server = {
    async start() {
      child = launch();
      await eventually(ping);
    },
    crash: () => stop(child, crashSignal),
    async close() {
      await server.crash();
      rmSync(folder, { recursive: true });
    },
  };
  await server.start();
  return server;
}

export async function redisCommand(port, ...command) {
  const client = new Redis(port, '127.0.0.1', { retryStrategy: null }).on('error', () => {});
  return client.call(...command).finally(() => client.disconnect());
}

export async function startRedis(...flags) {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'hookvouch-redis-'))];
  const args = ['--bind', '127.0.0.1', '--port', port, '--dir', folder, '--save', '', ...flags];
  const launch = () => start(redisServer, args, { stdio: 'ignore' });
  const server = await supervise(folder, launch, () => redisCommand(port, 'PING'), 'SIGKILL');
  return { ...server, port, url: `redis://127.0.0.1:${port}` };
}

export async function startRedisCluster() {
  const nodes = [];
  for (const [first, last] of [
    [0, 5460],
    [5461, 10_922],
    [10_923, 16_383],
  ]) {
    const bus = await freePort();
    const node = { ...(await startRedis('--cluster-enabled', 'yes', '--cluster-port', bus)), bus };
    await redisCommand(node.port, 'CLUSTER', 'ADDSLOTSRANGE', first, last);
    for (const other of nodes)
      await redisCommand(node.port, 'CLUSTER', 'MEET', '127.0.0.1', other.port, other.bus);
    nodes.push(node);
  }
  for (const { port } of nodes) {
    await eventually(async () =>
      /cluster_state:ok/.test(await redisCommand(port, 'CLUSTER', 'INFO')),
    );
  }
  return { ...nodes[0], close: () => Promise.all(nodes.map((node) => node.close())) };
}

export async function startPostgres() {
  const { port, folder, options } = await unprivileged('postgres');
  execFileSync(
    initdb,
    ['-D', folder, '-U', 'test', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );

  const url = `postgres://test@127.0.0.1:${port}/postgres`;
  const args = ['-D', folder, '-h', '127.0.0.1', '-p', port, '-k', ''];
  const launch = () => start(join(dirname(initdb), 'postgres'), args, options);
  const ping = () => pingPostgres(url);
  // SIGQUIT ends every backend at once, and the next start recovers as after a crash.
  return { ...(await supervise(folder, launch, ping, 'SIGQUIT')), port, url };
}

async function pingPostgres(url) {
  const client = new pg.Client(url);
  await client.connect();
  return client.end().then(() => true);
}

/** PgBouncer in transaction mode, in front of a server from `startPostgres`. */
export async function startPgBouncer(postgres, poolSize) {
  const { port, folder, options } = await unprivileged('pgbouncer');
  const settings = `[databases]
postgres = host=127.0.0.1 port=${postgres.port} user=test pool_size=${poolSize}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
`;
  writeFileSync(join(folder, 'pgbouncer.ini'), settings);
  const url = `postgres://test@127.0.0.1:${port}/postgres`;
  const launch = () => start(pgbouncer, ['pgbouncer.ini'], options);
  return { ...(await supervise(folder, launch, () => pingPostgres(url), 'SIGKILL')), port, url };
}

/** MySQL or MariaDB, with an empty database called `test`. */
export async function startMysql() {
  const [port, folder] = [await freePort(), mkdtempSync(join(tmpdir(), 'hookvouch-mysql-'))];
  const common = [
    '--no-defaults',
    `--datadir=${folder}`,
    ...(process.getuid() ? [] : ['--user=root']),
  ];
  const [install, ...flags] = execFileSync(mysqld, ['--version']).includes('MariaDB')
    ? ['mariadb-install-db', '--auth-root-authentication-method=normal', '--skip-test-db']
    : [mysqld, '--initialize-insecure'];
  execFileSync(install, [...common, ...flags], { stdio: 'ignore' });

  const address = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${folder}/socket`];
  const args = [...common, ...address, '--loose-mysqlx=OFF', '--performance-schema=OFF'];
  const launch = () => start(mysqld, args, { stdio: 'ignore' });
  const root = `mysql://root@127.0.0.1:${port}`;
  const ping = async () => {
    const connection = await requireVendor('mysql2/promise').createConnection(root);
    await connection.query('CREATE DATABASE IF NOT EXISTS test');
    return connection.end().then(() => true);
  };
  return { ...(await supervise(folder, launch, ping, 'SIGKILL')), port, url: `${root}/test` };
}
