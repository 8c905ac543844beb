import type { Delivery } from './delivery.ts';
import type { TabSession } from './tab-session.ts';
import { getText, type Message } from './wire/messages.ts';

/** Stores the ids that our POST and its stream have shown, and warns if the text is not what was meant. */
export async function recordPost({ traffic }: TabSession, delivery: Delivery): Promise<void> {
  const { post, decoder, ownStream } = traffic;
  if (!post?.body) return;
  const { messages, model, history_and_training_disabled: temporary } = post.body;
  const message = messages?.findLast(({ author }) => author?.role === 'user');
  const isFirstReading = !post.noted;
  post.noted = true;
  const taken = ownStream && decoder.events > 0 && decoder.conversationId !== undefined;
  await delivery.updateReceipt({
    messageId: message?.id,
    model,
    temporary,
    ...(taken && { conversationId: decoder.conversationId, accepted: true }),
  });
  const warning =
    isFirstReading &&
    describeDifference(message, delivery.turn.message.trim(), delivery.turn.pictures.length);
  if (warning) await delivery.turn.report({ warning });
}

function describeDifference(
  message: Message | undefined,
  meant: string,
  pictures: number,
): string | undefined {
  if (!message) return 'What the page sent could not be compared with the message.';
  const sent = getText(message).trim();
  const attachments = message.metadata?.attachments?.length ?? 0;
  if (attachments < pictures) return 'ChatGPT sent the message without all of its pictures.';
  if (attachments > pictures) {
    return sent === meant
      ? 'ChatGPT sent an attachment along with the message.'
      : 'ChatGPT sent the message as an attached file, which the model may not read in full.';
  }
  if (sent === meant) return undefined;
  const [meantLines, sentLines] = [meant.split('\n'), sent.split('\n')];
  const line = meantLines.findIndex((text, index) => text !== sentLines[index]) + 1 || meantLines.length + 1;
  return `ChatGPT’s composer altered the message, first at line ${line} (${meant.length} characters became ${sent.length}).`;
}
