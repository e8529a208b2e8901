// Stands in for a plugin's host: node drive.mjs PLUGIN < [[hook, ...arguments], ...]
// Prints, for each call, what it returned and what it left of its arguments.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { default: plugin } = await import(pathToFileURL(process.argv[2]));
const hooks = (await plugin.server?.({ directory: process.cwd() })) ?? {};
plugin.register?.({ on: (name, hook) => (hooks[name] = hook), registerMemoryCapability() {} });

const calls = [];
for (const [name, ...given] of JSON.parse(readFileSync(0, "utf8"))) {
  calls.push({ returned: (await hooks[name](...given)) ?? null, given });
}
console.log(JSON.stringify(calls));
