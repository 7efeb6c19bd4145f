/** Making ids, and comparing users as the daemon does. */
import { randomUUID } from 'node:crypto';

/** A UUID of version 7. These sort by time, so new rows land together in the index. */
export function newId(): string {
  const now = Date.now().toString(16).padStart(12, '0');
  return `${now.slice(0, 8)}-${now.slice(8)}-7${randomUUID().slice(15)}`;
}

/** Unicode's case folding, which JavaScript lacks. It is nearly the lower case of the upper. */
function fold(character: string): string {
  if (character === 'ı') return character;
  if (/\p{Script=Cherokee}/u.test(character)) return character.toUpperCase();
  return character.toLowerCase().toUpperCase().toLowerCase();
}

/** What the column `user_key` of headcount_roster holds for this user. */
export function userKey(user: string | number, { caseSensitive = false } = {}): string {
  // Not trim(), which takes U+FEFF and leaves U+0085.
  const trimmed = /\P{White_Space}(.*\P{White_Space})?/su.exec(String(user))?.[0] ?? '';
  if (caseSensitive) return trimmed;
  return Array.from(trimmed.normalize('NFD'), fold).join('').normalize('NFC');
}
