// A key holds `claim:<owner>` while its delivery is handled, then `done:<fingerprint>`.
// A script's arguments are such a value, then a lifetime in milliseconds.

export const ANSWERS = ['claimed', 'busy', 'duplicate'] as const;

// Our own claim is not busy: a client may send a command again after it reconnects.
export const CLAIM = `
local busy = false
for _, key in ipairs(KEYS) do
  local value = redis.call('GET', key)
  if value and value:sub(1, 5) == 'done:' then return 2 end
  busy = busy or (value and value ~= ARGV[1])
end
if busy then return 1 end
for _, key in ipairs(KEYS) do redis.call('SET', key, ARGV[1], 'PX', ARGV[2]) end
return 0`;

// Also takes back a key that a restart of Redis has lost.
export const RENEW = `
for _, key in ipairs(KEYS) do
  local value = redis.call('GET', key)
  if not value or value == ARGV[1] then redis.call('SET', key, ARGV[1], 'PX', ARGV[2]) end
end`;

// The work is done, whoever holds the lease by now.
export const COMPLETE = `
for _, key in ipairs(KEYS) do redis.call('SET', key, ARGV[1], 'PX', ARGV[2]) end`;

export const DELETE_IF_EQUAL = `
for _, key in ipairs(KEYS) do
  if redis.call('GET', key) == ARGV[1] then redis.call('DEL', key) end
end`;

export const REMEMBER = `redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2], 'NX')`;

export const READ = `return redis.call('GET', KEYS[1]) or ''`;
