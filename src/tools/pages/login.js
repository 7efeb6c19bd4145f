// The sign-in page. It stands alone, because every other script needs the password.

const form = /** @type {HTMLFormElement} */ (document.querySelector('form'));
const input = /** @type {HTMLInputElement} */ (document.querySelector('input'));
const refusal = /** @type {HTMLElement} */ (document.querySelector('[role=alert]'));

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  refusal.textContent = '';
  try {
    const response = await fetch('login', {
      method: 'POST',
      headers: { 'X-Headcount-Console': '1' },
      body: JSON.stringify({ password: input.value }),
    });
    if (response.ok) return location.reload();
    refusal.textContent = (await response.json()).message;
  } catch {
    refusal.textContent = 'The console cannot be reached. Check your connection, and try again.';
  }
  input.select();
});

// A link from another site comes without the cookie, though this browser may have signed in.
fetch('api/status').then((response) => response.ok && location.reload(), () => {});
