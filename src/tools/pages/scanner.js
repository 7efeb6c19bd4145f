// Catching a keyboard scanner's keys, wherever the focus is.
//
// Outside a text box, the first key moves the focus to the door's box. Inside one, such as the
// password's, only speed tells a scanner from a person: a quick run of keys that ends in Enter or
// Tab is taken out of that box again.

/** A longer pause starts a new run of keys. */
const PAUSE_MS = 700;
const SLOWEST_KEY_MS = 60;
const SHORTEST_SCAN = 4;

/** @param {HTMLInputElement} box @param {(text: string) => void} onScan
 * @param {AbortSignal} signal */
export function catchScans(box, onScan, signal) {
  /** @type {{input: HTMLInputElement, before: string, text: string, startMs: number} | null} */
  let run = null;
  let lastKeyMs = 0;

  /** @param {KeyboardEvent} event */
  function addKey({ key, target, timeStamp }) {
    const isInText = target instanceof HTMLInputElement && target.type !== 'checkbox';
    if (!isInText && key === ' ') return;
    const input = isInText ? target : box;
    input.focus();
    if (run?.input !== input || timeStamp - lastKeyMs > PAUSE_MS) {
      run = { input, before: input.value, text: '', startMs: timeStamp };
    }
    run.text += key;
    lastKeyMs = timeStamp;
  }

  /** @param {KeyboardEvent} event */
  function endRun(event) {
    const ended = run;
    run = null;
    if (!ended || ended.text.length < SHORTEST_SCAN) return;
    if (event.timeStamp - ended.startMs > ended.text.length * SLOWEST_KEY_MS) return;
    event.preventDefault();
    const { input, before } = ended;
    const text = input.value.startsWith(before) ? input.value.slice(before.length) : ended.text;
    input.value = input === box ? '' : before;
    onScan(text);
  }

  addEventListener('keydown', (event) => {
    // Some keyboards type characters such as @ with both Control and Alt.
    const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
    if (event.key === 'Enter' || event.key === 'Tab') endRun(event);
    else if (event.key?.length === 1 && !isShortcut) addKey(event);
  }, { capture: true, signal });
}
