// Prints the milliseconds that each step takes in a new process.
const start = performance.now();
const { createReceiver } = require('hookvouch');
const loaded = performance.now();
createReceiver({ scheme: 'utilia', secrets: 'key', otherwise() {} });
const created = performance.now();
console.log(JSON.stringify({ require: loaded - start, createReceiver: created - loaded }));
