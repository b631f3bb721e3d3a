# Three nodes for clients on this machine, on the ports of `keelson dev`. Nobody has to log in.
x-node: &node
  image: keelson
  pull_policy: never
  # A node hands its leadership over and syncs before it stops.
  stop_grace_period: 60s

services:
  node-1:
    <<: *node
    ports: ["127.0.0.1:7400:7400", "127.0.0.1:7402:7402", "127.0.0.1:9092:9092"]
    volumes: ["./node-1.properties:/etc/keelson/node.properties:ro", "node-1:/var/lib/keelson"]
  node-2:
    <<: *node
    ports: ["127.0.0.1:7410:7400", "127.0.0.1:7412:7402", "127.0.0.1:9093:9092"]
    volumes: ["./node-2.properties:/etc/keelson/node.properties:ro", "node-2:/var/lib/keelson"]
  node-3:
    <<: *node
    ports: ["127.0.0.1:7420:7400", "127.0.0.1:7422:7402", "127.0.0.1:9094:9092"]
    volumes: ["./node-3.properties:/etc/keelson/node.properties:ro", "node-3:/var/lib/keelson"]

volumes:
  node-1:
  node-2:
  node-3:
