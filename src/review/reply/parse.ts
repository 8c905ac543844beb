import { extractRequests, extractTags, type Tagged } from '../../consult/protocol/tags.ts';
import type { Marker } from '../../verdict/facts.ts';
import { readFindings, type ReportedFindings } from './findings.ts';
import { defuseMarkers, extractMarkers } from './markers.ts';

export type ParsedReply = {
  requests: Tagged[];
  findings: ReportedFindings;
  markers: Marker[];
  prose: string;
};

/** Splits a reply into the protocol's parts and what is left for a reader. Findings go first: they can quote the rest. */
export function parseReply(text: string): ParsedReply {
  const findings = extractTags(text.replaceAll('\0', ''), 'FINDINGS');
  const { requests, prose } = extractRequests(findings.rest);
  const { markers, rest } = extractMarkers(prose);
  // Findings that cannot be read stay in the prose, where a person still can.
  const stated = readFindings(findings.found);
  const unread = stated.readable ? [] : findings.found.map(({ raw }) => raw.trim());
  return {
    requests,
    findings: stated,
    markers,
    prose: defuseMarkers([rest.replace(/^\s*\n/, '').trimEnd(), ...unread].filter(Boolean).join('\n\n')),
  };
}
