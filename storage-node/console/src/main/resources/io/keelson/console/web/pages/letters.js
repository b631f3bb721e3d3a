import {get, post} from '../api.js';
import {ask, form, notify} from '../dialog.js';
import {button, faint, field, h, link, show, table} from '../dom.js';
import {count, time} from '../format.js';
import {openRecord, previewOf} from '../record.js';
import {headOf} from './topics.js';

export function letters(visit) {
  const {topic} = visit.parameters;
  const list = h('div', {}, faint('Loading…'));
  let waiting = 0;
  const load = async () => {
    const found = await get('letters', {topic});
    waiting = found.filter(letter => letter.origin).length;
    sendBack.disabled = !waiting;
    show(list, waiting
      ? table(['Time', 'From', 'Group', 'Attempts', 'Key', 'Error', ''], found.map(letter => rowOf(topic, letter)))
      : faint(found.length ? 'The records of this topic are no dead letters.' : 'No dead letter is waiting.'));
  };
  const redrive = values => post('letters/redrive', {topic, max: Number(values.max)})
    .then(result => notify(...result.notices)).finally(() => refresh.requestSubmit());
  const sendBack = button('Redrive', () => ask({title: `Send the dead letters of ${topic} back?`, verb: 'Send back', isDestructive: true, action: redrive},
    faint('Each goes back to its own partition, once and for its own group, and is then deleted here.'),
    field('At most', 'max', {type: 'number', min: 1, max: 10_000, value: waiting, required: true})), 'primary');
  sendBack.disabled = true;
  const refresh = form({class: 'row'}, load,
    h('span', {class: 'faint grows'}, 'The oldest 100 that have not been sent back.'), h('button', {}, 'Refresh'), sendBack);
  queueMicrotask(() => refresh.requestSubmit());
  return [...headOf(topic, 'letters'), h('section', {}, refresh, list)];
}

function rowOf(topic, {record, origin}) {
  return [
    time(record.timestamp),
    origin && `${origin.partition.topic}-${origin.partition.partition} at ${count(origin.offset)}`,
    origin && link(origin.group, 'group', {group: origin.group}),
    origin?.attempts, previewOf(record.key), origin?.error ?? 'This is no dead letter.',
    button('Open', () => openRecord(topic, record)),
  ];
}
