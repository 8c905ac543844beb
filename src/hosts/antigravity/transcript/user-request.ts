// The user may type the closing tag too. The real one is followed by the host's next tag, or by nothing.
const TAGGED = /<USER_REQUEST>([^]*?)<\/USER_REQUEST>(?=\s*(?:<[A-Z_]+>|$))/;

/** The user's own words in a USER_INPUT record, without the tags and metadata that the host puts around them. */
export function parseUserRequest(content: string): string {
  const tagged = TAGGED.exec(content)?.[1];
  return (tagged ?? content.replace(/<\/?USER_REQUEST>|<ADDITIONAL_METADATA>[^]*/g, '')).trim();
}
