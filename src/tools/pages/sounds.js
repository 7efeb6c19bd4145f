// The door's sounds, so that staff need not look at the screen for every guest.

/** Notes, each as its pitch in hertz and its length in seconds.
 * @type {Record<string, [pitch: number, seconds: number][]>} */
const TUNES = {
  good: [[880, 0.08], [1320, 0.14]],
  info: [[660, 0.15]],
  plain: [[660, 0.15]],
  warn: [[330, 0.15], [330, 0.15], [330, 0.15]],
  bad: [[196, 0.6]],
};

/** A browser lets a page make sounds only after a key or a tap, so this is made on first use.
 * @type {AudioContext | undefined} */
let audio;

/** @param {Outcome['tone']} tone */
export function play(tone) {
  if (navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  audio.resume();
  let start = audio.currentTime;
  for (const [frequency, seconds] of TUNES[tone] ?? []) {
    const note = new OscillatorNode(audio, { frequency, type: 'square' });
    note.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
    note.start(start);
    note.stop(start + seconds);
    start += seconds + 0.05;
  }
  if (tone === 'bad' || tone === 'warn') navigator.vibrate?.([150, 80, 150]);
}
