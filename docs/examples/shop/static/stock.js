// The numbers are only for show: headcount decides who gets an item when it is put in a cart.
async function showStock() {
  try {
    const stock = await (await fetch('/stock')).json();
    for (const row of document.querySelectorAll('[data-item]')) {
      row.querySelector('output').textContent = row.dataset.room = stock[row.dataset.item];
    }
  } catch {
    // The last numbers stay until the shop answers again.
  }
  setTimeout(showStock, 2000);
}

setTimeout(showStock, 2000);
