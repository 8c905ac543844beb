// Whether a file still holds what an edit wrote. Hosts adapt line endings and the final newline to the file.
const normalise = (text: string): string => text.replaceAll('\r\n', '\n').trim();

export const equalsText = (file: string, written: string): boolean => normalise(file) === normalise(written);

export const containsText = (file: string, written: string): boolean =>
  normalise(file).includes(normalise(written));
