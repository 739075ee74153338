const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

/** Writes direction controls as their escapes, so that a name reads in the order in which it is stored. */
export const visible = (text: string) => text.replace(REORDERING, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
