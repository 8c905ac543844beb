import { asFailure } from '../../core/failure.ts';
import { excerpt } from '../../core/text.ts';
import { outbound } from '../../egress/outbound.ts';
import { cut, formatHeader, type Section } from '../packet/pack.ts';
import type { Tagged } from '../protocol/tags.ts';
import { serveRequest, type Served, type RequestSource } from './serve.ts';

const MOST_REQUESTS = 20;
/** The least that an answer takes: its title and a refusal, or a note on what was cut. */
const ANSWER_BYTES = 512;

const CONCLUDE =
  'The evidence budget is spent. Make no more requests: give your conclusion now, in the form first asked for, and say what you could not check.';
const GO_ON = 'Ask for more if you must. Otherwise give your whole answer, in the form first asked for.';

type Round = {
  mode: string;
  source: RequestSource | undefined;
  room: number;
  isLast: boolean;
  sizeOf: (text: string) => number;
};
type Answer = Section & Pick<Served, 'describeRest'>;

export const askForConclusion = (mode: string): string => `${formatHeader(mode)}\n\n${CONCLUDE}`;

/** One message that answers the model's requests within `room` bytes. */
export async function answerRequests(
  requests: Tagged[],
  { mode, source, room, isLast, sizeOf }: Round,
): Promise<string> {
  const taken = requests.slice(0, Math.min(MOST_REQUESTS, Math.floor(room / ANSWER_BYTES)));
  const answers: Answer[] = [];
  for (const request of taken) answers.push(await answerRequest(request, source));

  // Short answers are sized first, so that the room they do not use is shared among the long ones.
  const rendered = new Map<Answer, string>();
  let left = room;
  for (const one of answers.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = renderWithin(one, Math.floor(left / (answers.length - rendered.size)), sizeOf);
    rendered.set(one, text);
    left -= sizeOf(text);
  }
  const skipped = requests.length - taken.length;
  return [
    formatHeader(mode),
    ...answers.map((one) => rendered.get(one)),
    skipped > 0 && `The other ${skipped} requests were too many for one round.`,
    isLast ? CONCLUDE : GO_ON,
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function answerRequest({ raw, value }: Tagged, source: RequestSource | undefined): Promise<Answer> {
  const title = excerpt(outbound(value === undefined ? raw : JSON.stringify(value)), 120);
  const refuse = (reason: string): Answer => ({
    title,
    text: `Refused. ${excerpt(outbound(reason), 300)}`,
    describeRest: () => 'do without it',
  });
  if (!source) return refuse('No workspace is authorised for this question.');
  try {
    return { title, quoted: '', ...(await serveRequest(value, source)) };
  } catch (error) {
    return refuse(asFailure(error).message.replaceAll(source.workspace.folder, '.'));
  }
}

function renderWithin(one: Answer, room: number, sizeOf: (text: string) => number): string {
  const formatNote = (shown: string): string =>
    `\n\nCut short here; for the rest, ${one.describeRest(shown)}.`;
  const { rendered, remainder } = cut(one, room - sizeOf(formatNote(one.text)), sizeOf);
  return remainder ? rendered + formatNote(one.text.slice(0, -remainder.length)) : rendered;
}
