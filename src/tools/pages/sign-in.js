// Signing in and out. The password is asked for over the page, so a half-filled form is not lost.
// At the door it is asked for above the page and takes no focus, so the scanner goes on working.

import { find, h } from './dom.js';
import { isAtDoor } from './format.js';
import { post } from './post.js';
import { reasonOf } from './refusals.js';

/** The window gets this event with the password that worked, as its `detail`. */
export const SIGNED_IN = 'signed-in';

const otherTabs = new BroadcastChannel(`sign-in ${location.pathname}`);
otherTabs.addEventListener('message', ({ data }) => data === 'out' && location.reload());

/** @type {Promise<void> | null} */
let signingIn = null;

/** @param {() => void} onSignedIn */
function drawForm(onSignedIn) {
  const input = h('input', {
    id: 'password', type: 'password', autocomplete: 'current-password', required: true,
    'aria-describedby': 'password-hint',
  });
  const refusal = h('p', { class: 'refusal', role: 'alert' });
  const form = h('form', {}, h('h2', {}, 'Sign in to headcount'),
    h('div', { class: 'field' }, h('label', { for: 'password' }, 'Password'), input,
      h('small', { id: 'password-hint' }, 'Whoever started the console has it.')),
    refusal, h('button', { class: 'primary' }, 'Sign in'));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const password = input.value;
    refusal.textContent = '';
    try {
      await post('login', { password });
      dispatchEvent(new CustomEvent(SIGNED_IN, { detail: password }));
      otherTabs.postMessage('in');
      onSignedIn();
    } catch (error) {
      refusal.textContent = reasonOf(error);
      input.select();
    }
  };
  return form;
}

/** @param {HTMLDialogElement} dialog */
function place(dialog) {
  const coversPage = !isAtDoor();
  if (dialog.open && dialog.matches(':modal') === coversPage) return;
  dialog.close();
  if (coversPage) document.body.appendChild(dialog).showModal();
  else find('main').before(Object.assign(dialog, { open: true }));
}

async function askForPassword() {
  const asking = new AbortController();
  const { signal } = asking;
  const dialog = h('dialog', { id: 'sign-in', 'aria-label': 'Sign in' },
    drawForm(() => asking.abort()));
  place(dialog);
  dialog.addEventListener('close', () => place(dialog), { signal });
  addEventListener('hashchange', () => place(dialog), { signal });
  otherTabs.addEventListener('message', () => asking.abort(), { signal });
  await new Promise((resolve) => signal.addEventListener('abort', resolve));
  dialog.close();
  dialog.remove();
  signingIn = null;
}

/** Resolves once the user has signed in. All who call it meanwhile share one form. */
export const signIn = () => (signingIn ??= askForPassword());

/** Every tab of this console is loaded anew, and so shows nobody. @param {() => void} forget */
export async function signOut(forget) {
  await post('logout', {});
  forget();
  otherTabs.postMessage('out');
  location.reload();
}
