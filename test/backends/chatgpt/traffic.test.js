// Chrome's events in orders that it was seen to use, but that no page can make it use on demand.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import test from 'node:test';
import { setImmediate as settled } from 'node:timers/promises';
import { findFinal, getText } from '../../../src/backends/chatgpt/wire/messages.ts';
import { Traffic } from '../../../src/backends/chatgpt/wire/traffic.ts';
import { Turn } from '../../support/site/turn.js';

const SEND = 'https://chatgpt.com/backend-api/f/conversation';

/** A tab whose responses are all over before they can be tapped, so that only their stored bodies are left. */
function quickTab(bodies) {
  return Object.assign(new EventEmitter(), {
    async send(method, { requestId }) {
      if (method === 'Network.getResponseBody') return { body: bodies[requestId], base64Encoded: false };
      throw new Error('Request with the provided ID has already finished loading');
    },
  });
}

for (const order of [
  'post asked, post answered, post ended, resume asked, resume answered, resume ended',
  'post asked, post answered, resume asked, post ended, resume answered, resume ended',
]) {
  test(`a dropped stream and its resumption are each read once: ${order}`, async () => {
    const conversationId = randomUUID();
    const turn = new Turn({ question: { id: 'question' }, conversationId, model: 'm', does: () => false });
    await turn.play(() => ['First half, ', 'second half.']);
    const offset = turn.events.findIndex((event) => event.includes('second half'));
    const tab = quickTab({
      post: turn.events.slice(0, offset).join(''),
      resume: turn.events.slice(offset).join(''),
    });
    const requests = {
      post: { method: 'POST', url: SEND, postData: '{}' },
      resume: {
        method: 'POST',
        url: `${SEND}/resume`,
        postData: JSON.stringify({ conversation_id: conversationId, offset }),
      },
    };
    const response = { status: 200, headers: {}, mimeType: 'text/event-stream' };
    const events = { asked: 'requestWillBeSent', answered: 'responseReceived', ended: 'loadingFinished' };

    const traffic = new Traffic(tab, 'tab');
    traffic.expectPost(undefined);
    for (const step of order.split(', ')) {
      const [requestId, event] = step.split(' ');
      tab.emit(`Network.${events[event]}`, { requestId, request: requests[requestId], response });
    }
    await settled();

    assert.equal(getText(findFinal(traffic.decoder.messages)), 'First half, second half.');
    assert.equal(traffic.delivering, false);
  });
}
