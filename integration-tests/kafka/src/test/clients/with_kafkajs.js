// Drives kafkajs for ForeignClientsTest, which describes the commands.
const { readFileSync } = require("node:fs");
const { CompressionTypes, Kafka, logLevel, Partitioners } = require("kafkajs");

const [command, bootstrap, topic, ...rest] = process.argv.slice(2);
const kafka = new Kafka({
  brokers: bootstrap.split(","),
  logLevel: logLevel.WARN,
  logCreator: () => (entry) => console.error(JSON.stringify(entry.log)),
});

const show = (message) => console.log(`${message.key}:${message.value}`);

async function newProducer(settings) {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...settings });
  await producer.connect();
  return producer;
}

// Hands each message to `handle`, until `isDone` says so at the end of a batch.
async function runConsumer(groupId, autoCommit, handle, isDone) {
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 100 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await new Promise((resolve, reject) => {
    consumer.on(consumer.events.END_BATCH_PROCESS, (event) => isDone(event.payload) && resolve());
    consumer.on(consumer.events.CRASH, (event) => reject(event.payload.error));
    consumer.run({ autoCommit, eachMessage: async ({ message }) => handle(message) }).catch(reject);
  });
  await consumer.disconnect();
}

const isAtEnd = (batch) => Number(batch.lastOffset) + 1 >= Number(batch.highWatermark);

const commands = {
  async produce(codec) {
    const messages = readFileSync(0, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => line.split(":"))
      .map(([key, value]) => ({ key, value }));
    const producer = await newProducer();
    const compression = { none: CompressionTypes.None, gzip: CompressionTypes.GZIP }[codec];
    await producer.send({ topic, messages, compression });
    await producer.disconnect();
  },

  async consume(group, count) {
    let left = Number(count);
    const handle = (message) => {
      show(message);
      left--;
    };
    await runConsumer(group, true, handle, () => left <= 0);
  },

  async read() {
    await runConsumer(`${topic}-kafkajs`, false, show, isAtEnd);
  },

  async copy(output) {
    const producer = await newProducer({ transactionalId: topic, idempotent: true, maxInFlightRequests: 1 });
    const endings = ["commit", "commit", "abort"];
    const copyOne = async ({ key, value, offset }) => {
      const transaction = await producer.transaction();
      await transaction.send({ topic: output, messages: [{ key, value }] });
      const partitions = [{ partition: 0, offset: String(Number(offset) + 1) }];
      await transaction.sendOffsets({ consumerGroupId: topic, topics: [{ topic, partitions }] });
      await transaction[endings.shift()]();
    };
    await runConsumer(topic, false, copyOne, isAtEnd);
    await producer.disconnect();
  },
};

commands[command](...rest).catch((error) => {
  console.error(error);
  process.exit(1);
});
