import {get, post} from '../api.js';
import {ask, report} from '../dialog.js';
import {PagedTable, addressOf, badge, button, faint, field, h, link} from '../dom.js';
import {count} from '../format.js';

const TABS = {partitions: 'Partitions', records: 'Records', segments: 'Segments', settings: 'Settings', letters: 'Dead letters'};

export function topics(visit) {
  const list = new PagedTable('There is no such topic.');
  let all = [];
  const filter = field('Filter', 'filter', {type: 'search', oninput: () => draw()});
  const draw = () => list.show(['Topic', 'Partitions', 'Replicas', 'State'],
    all.filter(topic => topic.name.includes(filter.control.value)),
    topic => [
      [link(topic.name, 'partitions', {topic: topic.name}), ' ', topic.internal && badge('faint', 'internal')],
      count(topic.partitions.all), topic.replicationFactor, stateOf(topic.partitions),
    ]);
  const error = visit.poll(3000, async () => {
    all = (await get('topics')).sort((one, other) => one.internal - other.internal);
    draw();
  });
  return [
    h('div', {class: 'row'}, h('h1', {}, 'Topics'), filter, button('Create a topic', create, 'primary')),
    error, h('section', {}, list.element),
  ];
}

export function stateOf({offline, refusingWrites, underReplicated}) {
  const troubles = [[offline, 'bad', 'offline'], [refusingWrites, 'bad', 'refusing writes'], [underReplicated, 'warn', 'under-replicated']]
    .filter(([number]) => number).map(([number, tone, text]) => [badge(tone, `${count(number)} ${text}`), ' ']);
  return troubles.length ? troubles : badge('good', 'all in sync');
}

/** What stands above each of a topic's pages. */
export function headOf(topic, current) {
  return [
    h('div', {class: 'row'}, h('h1', {}, topic), button('Delete the topic', () => remove(topic), 'danger')),
    h('nav', {'aria-label': 'This topic'}, Object.entries(TABS).map(([page, text]) =>
      h('a', {href: addressOf(page, {topic}), 'aria-current': page === current && 'page'}, text))),
  ];
}

function create() {
  const action = async values => {
    const lines = values.settings.split('\n').map(line => line.trim()).filter(line => line);
    const settings = Object.fromEntries(lines.map(line => {
      const parts = line.match(/^([^=]+?)\s*=\s*(.*)$/);
      if (!parts) {
        throw new Error(`The line "${line}" has no =. Write each setting as name=value.`);
      }
      return parts.slice(1);
    }));
    const [partitions, replicationFactor] = [values.partitions, values.replicas].map(text => text ? Number(text) : null);
    report(`Created ${values.topic}.`, await post('topics/create', {topic: values.topic, partitions, replicationFactor, settings}));
    location.hash = addressOf('partitions', {topic: values.topic});
  };
  ask({title: 'Create a topic', verb: 'Create', action},
    field('Name', 'topic', {required: true}),
    h('div', {class: 'row'},
      field('Partitions', 'partitions', {type: 'number', min: 1, placeholder: 'default'}),
      field('Replicas', 'replicas', {type: 'number', min: 1, placeholder: 'default'})),
    field('Settings, one on each line', 'settings', {rows: 3, placeholder: 'cleanup.policy=compact'}, 'textarea'));
}

function remove(topic) {
  const action = async values => {
    if (values.topic !== topic) {
      throw new Error('That is not the name of this topic. Nothing was deleted.');
    }
    report(`Deleted ${topic}.`, await post('topics/delete', {topic}));
    location.hash = addressOf('topics');
  };
  ask({title: `Delete ${topic}?`, verb: 'Delete', isDestructive: true, action},
    faint('Its producers and consumers fail from now on. "keelson topic undelete" brings it back within topic.delete.grace.ms.'),
    field('Type its name', 'topic', {required: true}));
}
