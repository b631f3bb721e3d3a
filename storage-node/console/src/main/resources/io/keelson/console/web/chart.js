// A line chart of the last few minutes, which fills while its page is open.

import {h, show} from './dom.js';
import {duration} from './format.js';

const WIDTH = 380, HEIGHT = 130, TOP = 16, BOTTOM = 112;
const MIN_SPAN_MILLIS = 30_000, MAX_SPAN_MILLIS = 600_000;
const TONES = ['first', 'second'];

export class Chart {
  #samples = [];

  /** It has one or two lines, with these names. */
  constructor(names, format) {
    this.names = names;
    this.format = format;
    this.element = h('figure');
    this.#draw();
  }

  /** One value for each line, or null where there is none. */
  add(...values) {
    const now = performance.now();
    this.#samples = [...this.#samples.filter(sample => now - sample.at < MAX_SPAN_MILLIS), {at: now, values}];
    this.#draw();
  }

  #draw() {
    const last = this.#samples.at(-1);
    const span = Math.max(MIN_SPAN_MILLIS, last ? last.at - this.#samples[0].at : 0);
    const highest = ceilingOf(Math.max(1, ...this.#samples.flatMap(sample => sample.values)));
    const pointsOf = line => this.#samples.filter(sample => sample.values[line] !== null).map(sample =>
      [WIDTH * (1 - (last.at - sample.at) / span), BOTTOM - (BOTTOM - TOP) * sample.values[line] / highest])
      .flatMap(point => [point, point]).join(' '); // Twice, so that a lone one is drawn too.
    const legend = this.names.map((name, line) => `${name} ${(last?.values[line] ?? null) === null ? '–' : this.format(last.values[line])}`);
    show(this.element,
      h('figcaption', {}, legend.map((text, line) => h('b', {class: TONES[line]}, text))),
      h('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': legend.join(', ')},
        [TOP, (TOP + BOTTOM) / 2, BOTTOM].map(y => h('line', {x1: 0, x2: WIDTH, y1: y, y2: y})),
        h('text', {y: TOP - 4}, this.format(highest)),
        h('text', {y: HEIGHT - 3}, duration(span) + ' ago'),
        h('text', {x: WIDTH, y: HEIGHT - 3, 'text-anchor': 'end'}, 'now'),
        this.names.map((name, line) => h('polyline', {class: TONES[line], points: pointsOf(line)}))));
  }
}

function ceilingOf(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].map(step => step * power).find(round => round >= value);
}
