import { readFindings, type ReportedFindings } from './findings.ts';
import { defuseMarkers, extractMarkers, type Marker } from './markers.ts';
import { extractTags, type Tagged } from '../../consult/protocol/tags.ts';

export type ParsedReply = {
  requests: Tagged[];
  findings: ReportedFindings;
  markers: Marker[];
  prose: string;
};

/** Splits a reply into the protocol's parts and what is left for a reader. Findings go first: they can quote the rest. */
export function parseReply(text: string): ParsedReply {
  const findings = extractTags(text.replaceAll('\0', ''), 'FINDINGS');
  const requests = extractTags(findings.rest, 'EVIDENCE_REQUEST');
  const { markers, rest } = extractMarkers(requests.rest);
  // Findings that cannot be read stay in the prose, where a person still can.
  const stated = readFindings(findings.found);
  const unread = stated.readable ? [] : findings.found.map(({ raw }) => raw.trim());
  return {
    requests: requests.found.flatMap(({ raw, value }) => [value].flat().map((one) => ({ raw, value: one }))),
    findings: stated,
    markers,
    prose: defuseMarkers([rest.replace(/^\s*\n/, '').trimEnd(), ...unread].filter(Boolean).join('\n\n')),
  };
}
