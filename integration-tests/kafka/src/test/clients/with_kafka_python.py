"""Drives kafka-python for ForeignClientsTest, which describes the commands."""

import sys

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

command, bootstrap, topic, *arguments = sys.argv[1:]
bootstrap = bootstrap.split(",")


def show(record):
    print(f"{record.key.decode()}:{record.value.decode()}")


def produce(codec):
    producer = KafkaProducer(
        bootstrap_servers=bootstrap, acks="all", linger_ms=100, compression_type=None if codec == "none" else codec
    )
    receipts = [producer.send(topic, key=key, value=value) for key, value in
                (line.rstrip(b"\n").split(b":", 1) for line in sys.stdin.buffer)]
    for receipt in receipts:
        receipt.get()
    producer.close()


def consume(group, count):
    consumer = KafkaConsumer(topic, bootstrap_servers=bootstrap, group_id=group, auto_offset_reset="earliest")
    for _ in range(int(count)):
        show(next(consumer))
    consumer.commit()
    consumer.close()


def read():
    consumer = KafkaConsumer(bootstrap_servers=bootstrap, auto_offset_reset="earliest")
    partition = TopicPartition(topic, 0)
    consumer.assign([partition])
    end = consumer.end_offsets([partition])[partition]
    while consumer.position(partition) < end:
        for record in consumer.poll(timeout_ms=100).get(partition, []):
            # This release knows nothing of transactions, so it takes their markers for records.
            if not record.key.startswith(b"\0"):
                show(record)
    consumer.close()


{"produce": produce, "consume": consume, "read": read}[command](*arguments)
