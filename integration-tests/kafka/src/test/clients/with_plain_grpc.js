// Uses Keelson with gRPC's own libraries and one .proto file, and prints what it sees.
//
//   node with_plain_grpc.js PROTO_FILE HOST:PORT TOPIC
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const [file, address, topic] = process.argv.slice(2);
const { Topics } = grpc.loadPackageDefinition(loader.loadSync(file, { longs: Number, defaults: true })).keelson.simple.v1;
const client = new Topics(address, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
const call = (method, request) => promisify(client[method].bind(client))(request);

async function main() {
  const { producerId } = await call("newProducer", {});
  const keys = ["ann", "bob", "cy", "di"].map((name) => Buffer.from(name));
  const { partitions } = await call("locate", { topic, keys });
  const sequences = new Map();
  for (const [index, key] of keys.entries()) {
    const partition = partitions[index];
    const records = [{ key, value: Buffer.from(`from node ${index}`) }];
    const request = { topic, partition, records, producerId, sequence: sequences.get(partition) ?? 0 };
    await call("publish", request);
    // As after a call whose outcome is unknown.
    sequences.set(partition, (await call("publish", request)).nextSequence);
  }

  for (const round of ["first", "second"]) {
    for await (const { record } of client.read({ topic, group: topic, untilEnd: true })) {
      if (!record) continue;
      console.log(`${round} read: ${record.key}=${record.value}`);
      await call("commit", { group: topic, topic, offsets: [{ partition: record.partition, offset: record.offset + 1 }] });
    }
  }
  const { offsets } = await call("getCommitted", { group: topic, topic });
  console.log(`committed: ${offsets.reduce((sum, each) => sum + each.offset, 0)}`);

  await call("publish", { topic, records: [] }).catch((error) =>
    console.log(`refused: ${grpc.status[error.code]} ${error.metadata.get("keelson-error")}`),
  );
  client.close();
}

main();
