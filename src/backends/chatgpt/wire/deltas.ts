import { isObject } from '../../../core/json.ts';

export type Delta = { c?: number; p?: string; o?: string; v?: unknown };
type Container = Record<string, unknown>;

const isContainer = (value: unknown): value is Container => typeof value === 'object' && value !== null;

/** The numbered JSON documents that delta encoding v1 builds up, several at a time. */
export class Slots {
  readonly #documents: Container = {};
  #carried = { c: 0, p: '', o: 'add' };

  /** Applies a delta, and gives the document that it changed. What a delta leaves out is as in the last. */
  apply({ c = this.#carried.c, p = this.#carried.p, o = this.#carried.o, v }: Delta): unknown {
    this.#carried = { c, p, o };
    change(this.#documents, `/${c}${p}`, o, v);
    return this.#documents[c];
  }
}

function change(root: Container, pointer: string, operation: string, value: unknown): void {
  if (operation === 'patch') {
    const children = Array.isArray(value) ? (value.filter(isObject) as Delta[]) : [];
    for (const { p = '', o = 'add', v } of children) change(root, pointer + p, o, v);
    return;
  }
  const keys = pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const [slot = ''] = keys;
  // A stream that was joined midway changes documents whose start we never saw.
  if (keys.includes('__proto__') || (keys.length > 1 && !isContainer(root[slot]))) return;
  const key = keys.pop() ?? '';
  let parent = root;
  for (const [depth, step] of keys.entries()) {
    if (!isContainer(parent[step])) parent[step] = /^\d+$/.test(keys[depth + 1] ?? key) ? [] : {};
    parent = parent[step] as Container;
  }

  const old = parent[key];
  const list = Array.isArray(parent) ? (parent as unknown[]) : undefined;
  switch (operation) {
    case 'add':
      if (list) list.splice(key === '-' ? list.length : Number(key), 0, value);
      else parent[key] = value;
      break;
    case 'remove':
      if (list) list.splice(Number(key), 1);
      else delete parent[key];
      break;
    case 'replace':
      parent[key] = value;
      break;
    case 'append':
      parent[key] = appended(old, value);
      break;
    case 'truncate':
      if (typeof old === 'string' || Array.isArray(old)) parent[key] = old.slice(0, Number(value));
  }
}

function appended(old: unknown, value: unknown): unknown {
  if (typeof old === 'string') return old + String(value);
  if (Array.isArray(old)) return old.concat(value);
  return isObject(old) && isObject(value) ? { ...old, ...value } : value;
}
