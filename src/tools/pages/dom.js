// Making and updating elements. Text always goes in as text: nothing here parses HTML.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | Function>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function is a handler, such as `onclick`.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, '');
    else if (value || value === 0 || value === '') element.setAttribute(name, String(value));
  }
  for (const child of children.flat(2)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} selector One that index.html is known to have. */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {Element} old @param {Element} next */
function copyAttributes(old, next) {
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old instanceof HTMLElement && next instanceof HTMLElement) old.onclick = next.onclick;
}

/** @param {Node} node */
const keyOf = (node) => node instanceof HTMLElement && node.dataset.key;

/** Whether `old` can become `next`. A button that would do something else is another button, so
 * that a click which has begun on the one cannot end on the other.
 * @param {Node} old @param {Node} next */
function isSameKind(old, next) {
  return old.nodeName === next.nodeName && keyOf(old) === keyOf(next) &&
    (old.nodeName !== 'BUTTON' || old.textContent === next.textContent);
}

/** @param {Element} old @param {Element} next */
function copyChildren(old, next) {
  const nodes = [...next.childNodes];
  nodes.forEach((node, i) => {
    const present = old.childNodes[i];
    if (!present) {
      old.append(node);
    } else if (!isSameKind(present, node)) {
      present.replaceWith(node);
    } else if (present instanceof Element && node instanceof Element) {
      copyAttributes(present, node);
      copyChildren(present, node);
    } else if (present.nodeValue !== node.nodeValue) {
      present.nodeValue = node.nodeValue;
    }
  });
  while (old.childNodes.length > nodes.length) old.lastChild?.remove();
}

/** Gives an element these children, touching only what differs, so focus and selection stay.
 * @param {Element} element @param {Child[]} children */
export function update(element, ...children) {
  copyChildren(element, h('div', {}, ...children));
}
