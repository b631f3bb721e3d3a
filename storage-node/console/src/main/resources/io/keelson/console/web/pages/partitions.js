// The map of a topic's leaders, replicas and ISR over the nodes.

import {get} from '../api.js';
import {PagedTable, badge, h, link, show, tick} from '../dom.js';
import {headOf, stateOf} from './topics.js';

export function partitions(visit) {
  const {topic} = visit.parameters;
  const map = new PagedTable('No partition is in trouble.');
  const state = h('div', {class: 'grows'});
  const onlyTroubled = tick('Only those in trouble', 'troubled');
  let latest = null;

  const draw = () => {
    const nodes = latest.nodes.filter(node => node.storage);
    const isSound = partition => partition.leader !== null
      && partition.replicas.every(id => partition.isr.includes(id) && nodes.some(node => node.id === id && node.up));
    show(state, stateOf(latest.partitions), ' ', latest.topic.mayBeStale && badge('bad', 'no quorum: this may be out of date'));
    map.show(
      ['Partition', ...nodes.map(node => [`Node ${node.id} `, !node.up && badge('bad', 'down')]), 'In sync', 'Epoch', ''],
      latest.topic.partitions.filter(partition => !onlyTroubled.control.checked || !isSound(partition)),
      partition => [
        link(String(partition.topicPartition.partition), 'records', {topic, partition: partition.topicPartition.partition}),
        ...nodes.map(node => replicaOn(node, partition)),
        `${partition.isr.length} of ${partition.replicas.length}, needs ${partition.minInSync}`,
        partition.leaderEpoch,
        [partition.leader === null && badge('bad', 'no leader'), partition.move && badge('warn', 'moving'), ' ', partition.damage],
      ]);
  };
  onlyTroubled.addEventListener('change', () => latest && draw());
  const error = visit.poll(1000, async () => {
    latest = await get('topic', {topic});
    draw();
  });
  return [...headOf(topic, 'partitions'), error, h('section', {}, h('div', {class: 'row'}, state, onlyTroubled), map.element)];
}

function replicaOn(node, partition) {
  if (!partition.replicas.includes(node.id)) {
    return '';
  }
  if (partition.isr.includes(node.id) && node.up) {
    return partition.leader === node.id ? h('span', {class: 'leader'}, 'leader') : badge('good', 'in sync');
  }
  return partition.move && !partition.move.from.includes(node.id) ? badge('warn', 'arriving')
    : partition.isr.includes(node.id) ? badge('bad', 'unreachable')
    : partition.eligible.includes(node.id) ? badge('warn', 'eligible')
    : badge('bad', 'out of sync');
}
