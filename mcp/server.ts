import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { formatFields } from '../src/api/result-text.ts';
import { asFailure, Failure } from '../src/core/failure.ts';
import { manifest } from '../src/core/manifest.ts';
import { quoteForTool } from '../src/egress/quote.ts';
import { findCaller } from '../src/hosts/registry.ts';
import { HOSTED_INSTRUCTIONS, PLAIN_INSTRUCTIONS } from './instructions.ts';
import { toListing, type Tool, type ToolResult } from './tool.ts';

/** Serves tools over stdio until the client goes. `cwd` is given only where it names the user's project. */
export async function serve(tools: Tool[], cwd?: string): Promise<void> {
  const isPlainClient = cwd !== undefined;
  const instructions = isPlainClient ? PLAIN_INSTRUCTIONS : HOSTED_INSTRUCTIONS;
  const consults = tools.some(({ name }) => name === 'ask_chatgpt');
  const describe = (tool: Tool): string => (isPlainClient && tool.plainDescription) || tool.description;
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {} }, instructions: consults ? instructions : undefined },
  );

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => toListing({ ...tool, description: describe(tool) })),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let steps = 0;
    const progress = (message: string): void => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++steps, message };
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => {});
    };
    const answer = async (): Promise<ToolResult> => {
      const origin = { conversation: await findCaller(params._meta), cwd, isAgent: true };
      return findTool(tools, params.name).call(params.arguments, { origin, signal, progress });
    };
    const { text, isError, structured } = await answer().catch(toErrorResult);
    return { content: [{ type: 'text', text: quoteForTool(text) }], isError, structuredContent: structured };
  });

  await server.connect(new StdioServerTransport());
  // Jobs are on disk and their workers detached, so there is nothing to wind down.
  process.stdin.on('end', () => process.stdout.write('', () => process.exit(0)));
  process.stdout.on('error', () => process.exit(0));
}

function findTool(tools: Tool[], name: string): Tool {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool) return tool;
  throw new Failure('usage', `There is no tool ${name}.`, {
    next: `Use one of: ${tools.map((one) => one.name).join(', ')}.`,
  });
}

function toErrorResult(error: unknown): ToolResult {
  const { code, message, next } = asFailure(error);
  return {
    text: formatFields([
      ['error', message],
      ['code', code],
      ['next', next],
    ]).join('\n'),
    isError: true,
  };
}
