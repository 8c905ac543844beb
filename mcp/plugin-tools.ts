// The tools of the plugin's server, which main.ts loads only for the first call.
import { tools as storeTools } from './openviking-tools/index.ts';
import { makeCallHandler } from './server.ts';
import type { RequestHandler } from './stdio.ts';
import { toListing } from './tool.ts';
import { tools } from './tools/index.ts';

export type ToolListings = { tools: object[]; storeTools: object[] };

/** The build saves this as `lib/mcp-listings.json`. */
export const listTools = (): ToolListings => ({
  tools: tools.map(toListing),
  storeTools: storeTools.map(toListing),
});

export const makePluginHandler = (hasStore: boolean): RequestHandler =>
  makeCallHandler(hasStore ? [...tools, ...storeTools] : tools);
