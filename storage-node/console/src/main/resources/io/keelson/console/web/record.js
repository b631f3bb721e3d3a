// Shows a record's bytes: in a line of a table, or whole in a dialog.

import {get} from './api.js';
import {notify, openDialog} from './dialog.js';
import {button, choice, faint, h, show, table} from './dom.js';
import {bytesOf, count, hexOf, indented, size, textOf, time} from './format.js';

/** A browser takes seconds to lay out a megabyte of text, so it gets a part at a time. */
const PART = 32_768;

export const previewOf = field => field === null ? h('span', {class: 'faint'}, 'none') : h('code', {}, textOf(bytesOf(field)));

export async function openRecord(topic, {partition, offset}) {
  try {
    const record = await get('record', {topic, partition, offset});
    const dialog = openDialog(`${topic}-${partition} at offset ${count(offset)}`,
      faint(time(record.timestamp)), viewerOf('Key', record.key), viewerOf('Value', record.value),
      record.headerCount > 0 && table([`Headers (${record.headerCount})`, ''],
        record.headers.map(header => [h('code', {}, header.name), previewOf(header.value)])),
      h('div', {class: 'row'}, button('Close', () => dialog.close())));
  } catch (failure) {
    notify(failure.message);
  }
}

function viewerOf(title, field) {
  if (field === null) {
    return faint(`${title}: none`);
  }
  const bytes = bytesOf(field);
  const text = textOf(bytes);
  const json = indented(new TextDecoder().decode(bytes));
  const forms = {...json !== null && {json: 'JSON'}, text: 'Text', hex: 'Hex'};
  const form = choice(`${title}, ${size(field.size)}`, title.toLowerCase() + '-form', Object.entries(forms));
  form.control.value = json !== null ? 'json' : text.includes('\ufffd') ? 'hex' : 'text';
  const content = h('div');
  const draw = start => {
    const whole = {json: json && textOf(new TextEncoder().encode(json)), text, hex: bytes}[form.control.value];
    const part = whole.slice(start, start + PART);
    show(content, h('pre', {tabindex: 0}, whole === bytes ? hexOf(part, start) : part),
      whole.length > PART && h('div', {class: 'row'},
        h('span', {class: 'faint grows'}, `Part ${start / PART + 1} of ${Math.ceil(whole.length / PART)}`),
        button('Previous', () => draw(Math.max(0, start - PART))),
        button('Next', () => draw(start + PART < whole.length ? start + PART : start))));
  };
  form.addEventListener('change', () => draw(0));
  draw(0);
  return [h('div', {class: 'row'}, form), content,
    bytes.length < field.size && faint(`Only the first ${size(bytes.length)} are here. "keelson consume" prints all of it.`)];
}
