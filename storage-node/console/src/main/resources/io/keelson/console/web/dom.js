// Builds elements. A string only ever becomes a text node, and the page's policy forbids every way to parse one.

import {queryOf} from './api.js';

const SVG_TAGS = new Set(['svg', 'line', 'polyline', 'rect', 'text', 'title']);

/** An attribute whose name begins with "on" is a listener. What is false or absent is left out. */
export function h(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (isShown(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

const isShown = value => value !== false && value !== null && value !== undefined;

/** Replaces an element's children, unless they would look the same. The keyboard's focus stays where it was. */
export function show(parent, ...children) {
  const next = h('div', {}, children);
  if (next.innerHTML === parent.innerHTML) {
    return;
  }
  const controls = () => [...parent.querySelectorAll('a, button, [tabindex]')];
  const focused = controls().indexOf(document.activeElement);
  parent.replaceChildren(...next.childNodes);
  controls()[focused]?.focus({preventScroll: true});
}

export const addressOf = (page, parameters = {}) => '#/' + page + queryOf(parameters);

export const link = (text, page, parameters) => h('a', {href: addressOf(page, parameters)}, text);

export const badge = (tone, text) => h('span', {class: 'badge ' + tone}, text);

export const faint = text => h('p', {class: 'faint'}, text);

export const button = (text, onclick, look) => h('button', {type: 'button', class: look, onclick}, text);

export const section = (title, ...children) => h('section', {}, h('h2', {}, title), children);

export const stat = (label, value, tone) => h('div', {}, h('b', {class: tone}, value), h('span', {class: 'faint'}, label));

export const field = (label, name, attributes = {}, tag = 'input') =>
  h('label', {}, label, h(tag, {name, autocomplete: 'off', spellcheck: 'false', ...attributes}));

/** Each option is a value and its text. */
export const choice = (label, name, options) =>
  h('label', {}, label, h('select', {name}, options.map(([value, text]) => h('option', {value}, text))));

export const tick = (label, name) => h('label', {}, h('input', {type: 'checkbox', name}), label);

export const valuesOf = form => Object.fromEntries(new FormData(form));

export function table(headings, rows) {
  return h('div', {class: 'scrolls'}, h('table', {},
    h('thead', {}, h('tr', {}, headings.map(heading => h('th', {scope: 'col'}, heading)))),
    h('tbody', {}, rows.map(cells => h('tr', {}, cells.map(cell => h('td', {}, cell)))))));
}

/** A table that draws only one page of its items, however many there are. */
export class PagedTable {
  static ROWS = 50;
  #first = 0;
  #redraw = () => {};

  constructor(emptyText) {
    this.emptyText = emptyText;
    this.element = h('div', {}, faint('Loading…'));
  }

  show(headings, items, cellsOf) {
    const {ROWS} = PagedTable;
    this.#redraw = () => this.show(headings, items, cellsOf);
    this.#first = Math.max(0, Math.min(this.#first, (Math.ceil(items.length / ROWS) - 1) * ROWS));
    const end = Math.min(items.length, this.#first + ROWS);
    const turn = (text, first) => button(text, () => this.#turnTo(first()));
    show(this.element,
      items.length > ROWS && h('div', {class: 'row'},
        h('span', {class: 'faint grows'}, `${this.#first + 1} to ${end} of ${items.length.toLocaleString('en')}`),
        turn('First', () => 0), turn('Previous', () => this.#first - ROWS),
        turn('Next', () => this.#first + ROWS), turn('Last', () => Infinity)),
      items.length ? table(headings, items.slice(this.#first, end).map(cellsOf)) : faint(this.emptyText));
  }

  #turnTo(first) {
    this.#first = first;
    this.#redraw();
  }
}
