import {get, post} from '../api.js';
import {ask, form, notify} from '../dialog.js';
import {button, choice, faint, field, h, show, table, tick, valuesOf} from '../dom.js';
import {count, time} from '../format.js';
import {openRecord, previewOf} from '../record.js';
import {headOf} from './topics.js';

const MAX_FOLLOWED = 200;
const STARTS = {newest: 'The newest', oldest: 'The oldest', offset: 'An offset', time: 'A time'};

export function records(visit) {
  const {topic, partition} = visit.parameters;
  const browser = new Browser(topic);
  const offset = field('Offset', 'offset', {type: 'number', min: 0, value: 0});
  const moment = field('Time', 'time', {type: 'datetime-local', step: 1, value: time(Date.now()).slice(0, 19)});
  const follow = tick('Follow live', 'follow');
  const showFields = ({start}) => {
    offset.hidden = start !== 'offset';
    moment.hidden = start !== 'time';
  };
  const begin = values => {
    // Whoever looks for a key does not mean only the last few records.
    if (values.key && values.start === 'newest' && !values.follow) {
      search.elements.start.value = values.start = 'oldest';
    }
    return browser.begin(values);
  };
  const search = form({class: 'row', onchange: () => showFields(valuesOf(search))}, begin,
    field('Partition', 'partition', {type: 'number', min: 0, placeholder: 'all', value: partition}),
    choice('Start at', 'start', Object.entries(STARTS)), offset, moment, field('Key contains', 'key', {type: 'search'}),
    h('button', {class: 'primary'}, 'Show'), follow, h('span', {class: 'grows'}),
    button('Send a record', () => send(topic, () => browser.more(true))));
  showFields({});
  queueMicrotask(() => search.requestSubmit());
  const error = visit.poll(1000, () => follow.control.checked && browser.more(true));
  return [...headOf(topic, 'records'), h('section', {}, search, error, browser.element)];
}

/** The records that are shown, and where the next ones begin. */
class Browser {
  element = h('div');
  #search = null;

  constructor(topic) {
    this.topic = topic;
  }

  begin({partition, key, start, offset, time: moment}) {
    const from = {offset: 'offset-' + offset, time: 'time-' + new Date(moment).getTime()}[start] ?? start;
    this.#search = {parameters: {topic: this.topic, partition, key}, from, records: [], scanned: 0, isBusy: false};
    show(this.element);
    return this.more(false);
  }

  /** The next page joins those that are shown, or else takes their place. */
  async more(appends) {
    const search = this.#search;
    if (search.isBusy) {
      return;
    }
    search.isBusy = true;
    const page = await get('records', {...search.parameters, from: search.from}).finally(() => search.isBusy = false);
    if (search === this.#search) {
      search.from = page.next;
      search.scanned += page.scanned;
      search.records = [...appends ? search.records : [], ...page.records].slice(-MAX_FOLLOWED);
      this.#draw(search, page.atEnd);
    }
  }

  #draw({records: shown, scanned}, isAtEnd) {
    const next = () => this.more(shown.length < MAX_FOLLOWED / 4).catch(failure => notify(failure.message));
    show(this.element,
      h('div', {class: 'row'},
        h('span', {class: 'faint grows'}, `Showing ${shown.length} of the ${count(scanned)} records that were read, the latest first.`),
        !isAtEnd && button('Read on', next)),
      shown.length
        ? table(['Partition', 'Offset', 'Time', 'Key', 'Value', ''], shown.toReversed().map(record => [
          record.partition, count(record.offset), time(record.timestamp), previewOf(record.key), previewOf(record.value),
          h('button', {'aria-label': `Open offset ${record.offset} of partition ${record.partition}`, onclick: () => openRecord(this.topic, record)}, 'Open'),
        ]))
        : faint(isAtEnd ? 'No record was found between there and the end.' : 'No record has matched so far.'));
  }
}

function send(topic, refresh) {
  const action = async values => {
    const sent = await post('records/send', {
      topic, partition: values.partition ? Number(values.partition) : null,
      key: values.key || null, value: values.tombstone ? null : values.value.replaceAll('\r\n', '\n'),
    });
    notify(`Sent to partition ${sent.partition}, at offset ${count(sent.offset)}.`);
    refresh().catch(failure => notify(failure.message));
  };
  ask({title: `Send a record to ${topic}`, verb: 'Send', action},
    h('div', {class: 'row'}, field('Key', 'key', {placeholder: 'none'}), field('Partition', 'partition', {type: 'number', min: 0, placeholder: 'by key'})),
    field('Value', 'value', {rows: 8}, 'textarea'), tick('No value: a tombstone, which deletes the key from a compacted topic', 'tombstone'));
}
