"""Drives confluent-kafka for ForeignClientsTest, which describes the commands."""

import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition

command, bootstrap, topic, *arguments = sys.argv[1:]


def new_consumer(group, **settings):
    return Consumer({"bootstrap.servers": bootstrap, "group.id": group, "auto.offset.reset": "earliest",
                     "enable.auto.commit": False, **settings})


def take(consumer):
    """The next record, or None at the end of a partition."""
    message = consumer.poll()
    if message.error() is None:
        return message
    if message.error().code() != KafkaError._PARTITION_EOF:
        raise KafkaException(message.error())
    return None


def show(message):
    print(f"{message.key().decode()}:{message.value().decode()}")


def require_delivery(error, _message):
    if error is not None:
        raise KafkaException(error)


def produce(codec):
    producer = Producer({"bootstrap.servers": bootstrap, "compression.type": codec, "enable.idempotence": True})
    for line in sys.stdin.buffer:
        key, value = line.rstrip(b"\n").split(b":", 1)
        producer.produce(topic, value, key, on_delivery=require_delivery)
    producer.flush()


def consume(group, count):
    consumer = new_consumer(group)
    consumer.subscribe([topic])
    for _ in range(int(count)):
        show(take(consumer))
    consumer.commit(asynchronous=False)
    consumer.close()


def read():
    consumer = new_consumer("unused", **{"enable.partition.eof": True})
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    while (message := take(consumer)) is not None:
        show(message)
    consumer.close()


def copy(output):
    consumer = new_consumer(topic)
    consumer.subscribe([topic])
    producer = Producer({"bootstrap.servers": bootstrap, "transactional.id": topic})
    producer.init_transactions()
    for end in (producer.commit_transaction, producer.commit_transaction, producer.abort_transaction):
        message = take(consumer)
        producer.begin_transaction()
        producer.produce(output, message.value(), message.key(), on_delivery=require_delivery)
        producer.flush()
        producer.send_offsets_to_transaction(
            [TopicPartition(topic, message.partition(), message.offset() + 1)], consumer.consumer_group_metadata())
        end()
    consumer.close()


{"produce": produce, "consume": consume, "read": read, "copy": copy}[command](*arguments)
