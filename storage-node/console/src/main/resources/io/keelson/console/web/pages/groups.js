import {get, post} from '../api.js';
import {Chart} from '../chart.js';
import {ask, notify} from '../dialog.js';
import {PagedTable, addressOf, badge, button, choice, faint, field, h, link, section, show, stat} from '../dom.js';
import {count, duration, time} from '../format.js';

const TONES = {STABLE: 'good', REBALANCING: 'warn', EMPTY: 'faint'};
const TARGETS = {EARLIEST: 'The oldest record', LATEST: 'The end', OFFSET: 'An offset', TIME: 'A time'};

export function groups(visit) {
  const list = new PagedTable('There is no such group.');
  let all = [];
  const filter = field('Filter', 'filter', {type: 'search', oninput: () => draw()});
  const draw = () => list.show(['Group', 'State', 'Members', 'Coordinator'],
    all.filter(each => each.groupId.includes(filter.control.value)),
    each => [link(each.groupId, 'group', {group: each.groupId}), badge(TONES[each.state], each.state.toLowerCase()), each.memberCount, 'node ' + each.coordinator]);
  const error = visit.poll(3000, async () => {
    all = await get('groups');
    draw();
  });
  return [h('div', {class: 'row'}, h('h1', {}, 'Groups'), filter), error, h('section', {}, list.element)];
}

export function group(visit) {
  const id = visit.parameters.group;
  const summary = h('div', {class: 'stats'}, faint('Loading…'));
  const records = new Chart(['lag'], count);
  const age = new Chart(['age'], duration);
  const members = new PagedTable('It has no members.');
  const partitions = new PagedTable('It has no offsets.');
  let topics = [];

  const error = visit.poll(2000, async () => {
    const look = await get('group', {group: id});
    const isKnown = look.partitions.every(each => each.log);
    const lag = isKnown ? look.partitions.reduce((sum, each) => sum + each.lag, 0) : null;
    topics = [...new Set(look.partitions.map(each => each.topic))];
    records.add(lag);
    age.add(isKnown ? look.partitions.reduce((most, each) => Math.max(most, each.log.unreadAge), 0) : null);
    show(summary, stat('state', look.summary.state.toLowerCase(), TONES[look.summary.state]), stat('members', look.members.length),
      stat('records behind', count(lag)), stat('coordinator', 'node ' + look.summary.coordinator));
    members.show(['Member', 'Client', 'Instance', 'Partitions'], look.members, each =>
      [[each.memberId, ' ', each.away && badge('warn', 'away')], each.clientId, each.instanceId ?? '–', count(each.partitions)]);
    partitions.show(['Topic', 'Partition', 'Offset', 'End', 'Lag', 'Oldest unread', 'Owner'], look.partitions, each => [
      link(each.topic, 'records', {topic: each.topic, partition: each.partition}), each.partition, count(each.offset),
      each.log ? count(each.log.endOffset) : badge('bad', 'no leader'), count(each.lag),
      each.log?.unreadAge ? duration(each.log.unreadAge) : '–', each.owner ?? '–',
    ]);
  });
  return [
    h('div', {class: 'row'}, h('h1', {}, id), button('Move offsets', () => move(id, topics)), button('Delete the group', () => remove(id), 'danger')),
    error, h('section', {}, summary),
    h('div', {class: 'columns'}, section('Lag in records', records.element), section('Oldest unread record', age.element), section('Members', members.element)),
    section('Partitions', partitions.element),
  ];
}

function move(id, topics) {
  const to = choice('To', 'to', Object.entries(TARGETS));
  const offset = field('Offset', 'offset', {type: 'number', min: 0, value: 0});
  const moment = field('Time', 'time', {type: 'datetime-local', step: 1, value: time(Date.now()).slice(0, 19)});
  const showFields = () => {
    offset.hidden = to.control.value !== 'OFFSET';
    moment.hidden = to.control.value !== 'TIME';
  };
  to.addEventListener('change', showFields);
  showFields();
  const action = async values => {
    const value = values.to === 'TIME' ? new Date(values.time).getTime() : Number(values.offset);
    const request = {group: id, to: values.to, value, topic: values.topic || null};
    confirmMove(request, await post('groups/seek', {...request, preview: true}));
  };
  ask({title: `Move the offsets of ${id}`, verb: 'Preview', action},
    faint('The group must have no members. Nothing changes before you have seen the preview.'),
    h('div', {class: 'row'}, choice('Topic', 'topic', [['', 'All'], ...topics.map(name => [name, name])]), to, offset, moment));
}

function confirmMove(request, changes) {
  const preview = new PagedTable('It has no offsets to move.');
  preview.show(['Topic', 'Partition', 'Now', 'Then', 'Effect'], changes, ({topicPartition, oldOffset, newOffset}) => [
    topicPartition.topic, topicPartition.partition, count(oldOffset), count(newOffset),
    oldOffset === null || oldOffset === newOffset ? '–'
      : newOffset > oldOffset ? badge('bad', `skips ${count(newOffset - oldOffset)}`) : badge('warn', `reads ${count(oldOffset - newOffset)} again`),
  ]);
  const action = async () => notify(`Moved the group in ${count((await post('groups/seek', {...request, preview: false})).length)} of its partitions.`);
  ask({title: `Move ${request.group}?`, verb: 'Move', isDestructive: true, action},
    request.to === 'LATEST' && faint('It also skips what is written before you confirm.'), preview.element);
}

function remove(id) {
  const action = async () => {
    await post('groups/delete', {group: id});
    notify(`Deleted the group ${id}.`);
    location.hash = addressOf('groups');
  };
  ask({title: `Delete ${id}?`, verb: 'Delete', isDestructive: true, action},
    faint('Its offsets are gone for good, and its consumers then start where auto.offset.reset says.'));
}
