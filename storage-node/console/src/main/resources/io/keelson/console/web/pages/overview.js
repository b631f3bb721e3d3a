import {get} from '../api.js';
import {Chart} from '../chart.js';
import {badge, faint, h, section, show, stat, table} from '../dom.js';
import {count, duration, size} from '../format.js';

export function overview(visit) {
  const health = h('div', {class: 'stats'}, faint('Loading…'));
  const findings = h('div', {}, faint('Looking…'));
  const nodes = h('div');
  const traffic = new Traffic();
  let quorum = null;
  let symptoms = '';
  let examinedAt = -Infinity;

  const clusterError = visit.poll(1500, async () => {
    const look = await get('cluster');
    const {cluster, partitions} = look;
    show(health, healthOf(cluster, partitions));
    show(nodes, nodesOf(look, quorum, traffic.latest));
    // The doctor asks a great deal, so it is called again early only when something has changed.
    const now = JSON.stringify([cluster, partitions]);
    examinedAt = now === symptoms ? examinedAt : -Infinity;
    symptoms = now;
    quorum = cluster.controller === null ? null : await get('quorum').catch(() => null);
  });
  const doctorError = visit.poll(500, async () => {
    if (symptoms && performance.now() - examinedAt > 30_000) {
      examinedAt = performance.now();
      const found = await get('findings');
      show(findings, found.length ? found.map(findingOf) : h('p', {class: 'good'}, 'The doctor found nothing wrong.'));
    }
  });
  const trafficError = visit.poll(2000, async () => traffic.add(await get('activity')));

  return [
    h('h1', {}, 'Overview'), clusterError,
    h('section', {}, health),
    trafficError,
    h('div', {class: 'columns'},
      section('Throughput', traffic.bytes.element),
      section('Records written', traffic.records.element),
      section('Write latency', traffic.latency.element)),
    section('Nodes and quorum', nodes),
    section('Doctor', doctorError, findings),
  ];
}

function healthOf(cluster, partitions) {
  const up = cluster.nodes.filter(node => node.up).length;
  const [verdict, tone] = cluster.controller === null ? ['No quorum', 'bad']
    : partitions.offline + partitions.refusingWrites ? ['Failing', 'bad']
    : up < cluster.nodes.length || partitions.underReplicated ? ['Degraded', 'warn']
    : ['Healthy', 'good'];
  return [
    stat('cluster', verdict, tone),
    stat('nodes up', `${up} of ${cluster.nodes.length}`, up < cluster.nodes.length && 'warn'),
    stat('partitions', count(partitions.all)),
    stat('under-replicated', count(partitions.underReplicated), partitions.underReplicated > 0 && 'warn'),
    stat('refusing writes', count(partitions.refusingWrites), partitions.refusingWrites > 0 && 'bad'),
    stat('offline', count(partitions.offline), partitions.offline > 0 && 'bad'),
  ];
}

function nodesOf({cluster, replicas, leaders}, quorum, activity) {
  const rowOf = node => {
    const synced = quorum?.members.find(member => member.nodeId === node.id)?.syncedIndex ?? null;
    const disk = activity.get(node.id);
    return [
      node.id, node.address,
      [badge(node.up ? 'good' : 'bad', node.up ? 'up' : 'down'), ' ', node.mode !== 'ACTIVE' && badge('warn', node.mode.toLowerCase())],
      node.id === cluster.controller ? h('span', {class: 'leader'}, 'controller') : node.voter ? 'voter' : 'observer',
      count(synced === null ? null : Math.max(0, quorum.commitIndex - synced)),
      node.rack ?? '–', count(replicas[node.id] ?? 0), count(leaders[node.id] ?? 0), disk ? size(disk.freeBytes) : '–',
    ];
  };
  return [
    table(['Node', 'Address', 'State', 'Quorum', 'Entries behind', 'Rack', 'Replicas', 'Leaders', 'Free disk'], cluster.nodes.map(rowOf)),
    faint(`Cluster ${cluster.id}, format ${cluster.formatVersion}` + (quorum ? `, term ${quorum.term}` : '')),
  ];
}

function findingOf(finding) {
  return h('div', {class: 'finding'},
    h('p', {}, badge(finding.error ? 'bad' : 'warn', finding.error ? 'error' : 'warning'), ' ', h('b', {}, finding.what)),
    h('p', {}, finding.why, ' ', finding.remedy),
    finding.command && h('pre', {}, finding.command));
}

/** Turns the nodes' running counts into the cluster's rates. */
class Traffic {
  bytes = new Chart(['in', 'out'], rate => size(rate) + '/s');
  records = new Chart(['in'], rate => count(rate) + '/s');
  latency = new Chart(['median', '99th percentile'], duration);
  latest = new Map();
  #latestAt = 0;

  add(nodes) {
    const seconds = (performance.now() - this.#latestAt) / 1000;
    // A node that has restarted counts from 0 again.
    const known = nodes.filter(node => node.bytesIn >= this.latest.get(node.nodeId)?.bytesIn);
    const growthOf = read => known.reduce((sum, node) => sum + Math.max(0, read(node) - read(this.latest.get(node.nodeId))), 0);
    if (known.length) {
      this.bytes.add(growthOf(node => node.bytesIn) / seconds, growthOf(node => node.bytesOut) / seconds);
      this.records.add(growthOf(node => node.recordsIn) / seconds);
      const buckets = known[0].writeLatencies.map(({max}, index) =>
        ({max, count: growthOf(node => node.writeLatencies[index]?.count ?? 0)}));
      this.latency.add(quantileOf(buckets, 0.5), quantileOf(buckets, 0.99));
    }
    this.latest = new Map(nodes.map(node => [node.nodeId, node]));
    this.#latestAt = performance.now();
  }
}

/** Takes the values in a bucket to be spread evenly, as Prometheus does. */
function quantileOf(buckets, share) {
  let rank = share * buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  let least = 0;
  for (const bucket of buckets) {
    if (bucket.count && rank <= bucket.count) {
      return bucket === buckets.at(-1) ? least : least + (bucket.max - least) * rank / bucket.count;
    }
    rank -= bucket.count;
    least = bucket.max;
  }
  return null;
}
