import { isObject } from '../../core/json.ts';
import type { BackendTurn } from '../backend.ts';
import type { PickerState } from './picker.ts';
import { parseConversationId, conversationUrl, isDurableId } from './urls.ts';

/** A chat of ours, and the last message that we sent to it. */
export type ChatHandle = { conversationId: string; url: string; messageId?: string };

/** What finds a message again after a crash. It grows as the send goes on. */
export type Receipt = {
  /** Names the watch that was set on the page before the click. */
  token?: string;
  /** The last question on the page before ours. */
  after?: string;
  conversationId?: string;
  url?: string;
  messageId?: string;
  /** The model that the page asked for. */
  model?: string;
  /** What to put the picker back to, once the turn has ended. */
  pickerBefore?: PickerState;
  /** A temporary chat has no history, so its tab is all there is. */
  temporary?: boolean;
  /** The site is known to have the message. */
  accepted?: boolean;
};

export const getChatHandle = ({ chat }: BackendTurn): ChatHandle | undefined =>
  isObject(chat) && isDurableId(chat.conversationId) ? (chat as ChatHandle) : undefined;

/** A turn, with what has been learnt of its message. Unlike a tab, it lasts for all of the worker's attempts. */
export class Delivery {
  readonly turn: BackendTurn;
  receipt: Receipt;
  claimed: boolean;

  constructor(turn: BackendTurn, claimed: boolean) {
    this.turn = turn;
    this.claimed = claimed;
    this.receipt = claimed && isObject(turn.receipt) ? turn.receipt : {};
  }

  /** Where the user can look for the message. */
  get link(): string {
    return this.receipt.url ?? this.turn.settings.url;
  }

  /** Call this before `claim`: after a crash, a claimed message can be found only through its receipt. */
  async prepare(receipt: Receipt): Promise<void> {
    this.receipt = receipt;
    await this.turn.report({ receipt, phase: 'sending' });
  }

  claim(): void {
    this.turn.claimSend();
    this.claimed = true;
  }

  release(): void {
    this.turn.releaseSend();
    this.claimed = false;
  }

  async updateReceipt(facts: Receipt): Promise<void> {
    const changed = Object.entries(facts).filter(
      ([name, value]) => value !== undefined && value !== this.receipt[name as keyof Receipt],
    );
    if (changed.length === 0) return;
    const receipt: Receipt = (this.receipt = { ...this.receipt, ...Object.fromEntries(changed) });
    const { conversationId, messageId, accepted, temporary } = receipt;
    if (!conversationId || !accepted) return this.turn.report({ receipt });
    const known = parseConversationId(this.link) === conversationId;
    const url = (receipt.url = known ? this.link : conversationUrl(this.turn.settings.url, conversationId));
    const chat: ChatHandle = { conversationId, url, messageId };
    await this.turn.report({ receipt, chat, conversationUrl: temporary ? undefined : url });
  }
}
