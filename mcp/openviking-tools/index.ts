import type { Tool } from '../tool.ts';
import { read, readExperience } from './read.ts';
import { remember } from './remember.ts';
import { find, search, searchExperience } from './search.ts';

/** The names and arguments are those of the `openviking-antigravity-memory` plugin, so rules written for it still work. */
export const tools: Tool[] = [search, find, read, remember, searchExperience, readExperience];
