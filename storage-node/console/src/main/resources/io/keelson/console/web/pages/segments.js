// A picture of one partition's log, as its leader holds it.

import {get} from '../api.js';
import {PagedTable, badge, faint, field, h, section, show, stat} from '../dom.js';
import {count, size, time} from '../format.js';
import {headOf} from './topics.js';

const WIDTH = 1000;
const TONES = {compacted: 'good', dirty: 'warn', sealed: 'faint', active: 'first'};

export function segments(visit) {
  const {topic} = visit.parameters;
  const picture = h('div', {}, faint('Loading…'));
  const list = new PagedTable('Nothing has been written yet.');
  const partition = field('Partition', 'partition', {type: 'number', min: 0, value: visit.parameters.partition ?? 0});
  let compacts = null;

  const error = visit.poll(1500, async () => {
    compacts ??= (await get('topic', {topic})).topic.settings
      .some(setting => setting.name === 'cleanup.policy' && setting.value.includes('compact'));
    const log = await get('segments', {topic, partition: partition.control.value || 0});
    const stateOf = segment => segment.compacted ? 'compacted'
      : segment === log.segments.at(-1) ? 'active' : compacts ? 'dirty' : 'sealed';
    show(picture, summaryOf(log.storage, compacts), log.segments.length > 0 && pictureOf(log.segments, stateOf),
      log.storage.holds.map(hold => h('p', {class: log.storage.obstacles.includes(hold) ? 'warn' : 'faint'}, hold)));
    list.show(['Offsets', 'State', 'Size', 'Records', 'Last append'], log.segments, segment => [
      rangeOf(segment), badge(TONES[stateOf(segment)], stateOf(segment)),
      size(segment.sizeBytes), count(segment.recordCount), segment.lastAppend ? time(segment.lastAppend) : '–',
    ]);
  });
  return [...headOf(topic, 'segments'), h('section', {}, h('div', {class: 'row'}, partition), error, picture), section('Segments', list.element)];
}

const rangeOf = ({baseOffset, endOffset, segmentCount}) =>
  (endOffset > baseOffset ? `${count(baseOffset)} to ${count(endOffset - 1)}` : `from ${count(baseOffset)}`)
  + (segmentCount > 1 ? `, in ${segmentCount} segments` : '');

function summaryOf(storage, compacts) {
  return h('div', {class: 'stats'},
    stat('on node ' + storage.leader, size(storage.sizeBytes)), stat('segments', count(storage.segmentCount)),
    stat('start offset', count(storage.startOffset)), stat('end offset', count(storage.endOffset)),
    compacts && [stat('compacted to', count(storage.compactedEndOffset)), stat('dirty', size(storage.dirtyBytes))]);
}

/** Widths go by size, apart from a tenth that all share, so that the smallest can be seen. */
function pictureOf(all, stateOf) {
  const totalBytes = Math.max(1, all.reduce((sum, segment) => sum + segment.sizeBytes, 0));
  const states = [...new Set(all.map(stateOf))];
  let x = 0;
  const bars = all.map(segment => {
    const width = WIDTH * (0.9 * segment.sizeBytes / totalBytes + 0.1 / all.length);
    x += width;
    return h('rect', {x: x - width, y: 10, width: width - Math.min(2, width / 4), height: 44, class: TONES[stateOf(segment)]},
      h('title', {}, `${rangeOf(segment)}: ${size(segment.sizeBytes)}, ${stateOf(segment)}`));
  });
  return h('figure', {},
    h('svg', {viewBox: `0 0 ${WIDTH} 62`, role: 'img', 'aria-label': 'The segments, oldest first. The table below lists them.'}, bars),
    h('figcaption', {}, states.map(state => badge(TONES[state], state))));
}
