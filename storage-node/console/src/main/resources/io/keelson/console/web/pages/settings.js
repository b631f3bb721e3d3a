import {get, post} from '../api.js';
import {ask, report} from '../dialog.js';
import {badge, button, faint, field, h, section, show, table, tick} from '../dom.js';
import {count} from '../format.js';
import {headOf} from './topics.js';

/** A lower value of these deletes records, or risks them. */
const DANGEROUS = /^(retention\.|cleanup\.policy|delete\.retention|min\.insync|unclean|protected)/;

export function settings(visit) {
  const {topic} = visit.parameters;
  const partitions = h('div', {class: 'row'});
  const list = h('div', {}, faint('Loading…'));
  const load = async () => {
    const {topic: described} = await get('topic', {topic});
    const total = described.partitions.length;
    show(partitions, h('p', {class: 'grows'}, `It has ${count(total)}.`), button('Add partitions', () => grow(total)));
    show(list, described.settings.length
      ? table(['Setting', 'Value', 'Source', ''], described.settings.map(setting => [
        h('code', {}, setting.name), h('code', {}, setting.value), setting.default ? 'default' : badge('first', 'this topic'),
        h('button', {'aria-label': 'Change ' + setting.name, onclick: () => change(setting)}, 'Change'),
      ]))
      : faint('To see its settings takes the right to describe-configs.'));
  };
  const alter = async changes => {
    report(`Changed ${topic}.`, await post('topics/alter', {topic, ...changes}));
    await load();
  };
  const grow = total => ask(
    {title: `Add partitions to ${topic}?`, verb: 'Add', isDestructive: true, action: values => alter({partitions: Number(values.total)})},
    faint('This cannot be undone, and later records of a key may go to another partition than its earlier ones.'),
    field('New total', 'total', {type: 'number', min: total + 1, value: total + 1, required: true}));
  const change = ({name, value}) => ask(
    {title: `Change ${name}?`, verb: 'Change', isDestructive: DANGEROUS.test(name), action: values => alter({settings: {[name]: values.reset ? null : values.value}})},
    DANGEROUS.test(name) && faint('This setting decides which records are kept. What it deletes does not come back.'),
    field('Value', 'value', {value}), tick('Use the default instead', 'reset'));

  return [...headOf(topic, 'settings'), visit.poll(5000, load), section('Partitions', partitions), section('Settings', list)];
}
