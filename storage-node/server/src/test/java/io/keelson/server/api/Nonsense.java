package io.keelson.server.api;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.HeartbeatRequest;
import io.keelson.proto.v1.InitTransactionsRequest;
import io.keelson.proto.v1.InitTransactionsResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.settings.TopicSettings;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;

/**
 * Fills any request with values from the edges of their ranges, mixed with enough sense to get past the first check.
 */
final class Nonsense {
    private static final List<Long> NUMBERS = List.of(
            0L,
            0L,
            1L,
            1L,
            2L,
            3L,
            -1L,
            -2L,
            40L,
            70_000L,
            (long) Integer.MAX_VALUE,
            Integer.MAX_VALUE - 1L,
            (long) Integer.MIN_VALUE,
            Long.MAX_VALUE,
            Long.MAX_VALUE - 1,
            Long.MIN_VALUE);
    private static final List<String> TOPICS = List.of("a", "b", "c", "kept", "kept");
    private static final List<String> ODD_TEXTS = List.of(
            "",
            " ",
            ".",
            "..",
            "../a",
            "__a",
            "__groups",
            "__transactions",
            ".*",
            "((.?){200}){100}",
            "%s%n",
            "\0",
            "\uD83D\uDE00",
            "x".repeat(249),
            "x".repeat(5000));
    private static final List<String> VALUES = List.of(
            "1",
            "2",
            "128",
            "1024",
            "true",
            "-1",
            "0",
            "compact",
            "delete",
            "LogAppendTime",
            "2147483647",
            "9223372036854775807");
    private static final int CHECKSUM_AT = 17;
    private static final int CHECKED_FROM = 21;

    private final Random random;
    private final PartitionRef existing;
    private final List<PartitionRef> internal;
    /** The latest that a coordinator has given out. */
    private TransactionRef transaction = TransactionRef.getDefaultInstance();

    Nonsense(Random random, PartitionRef existing, List<PartitionRef> internal) {
        this.internal = internal;
        this.random = random;
        this.existing = existing;
    }

    @SuppressWarnings("unchecked")
    <Q extends Message> Q like(Q prototype) {
        return (Q) fill(prototype.newBuilderForType());
    }

    /** Later requests may use what the node has said. */
    void learn(Object response) {
        if (response instanceof InitTransactionsResponse init && init.hasNext()) {
            transaction = init.getNext();
        } else if (response instanceof EndTransactionResponse end && end.hasNext()) {
            transaction = end.getNext();
        }
    }

    private Message fill(Message.Builder message) {
        if (message instanceof TransactionRef.Builder && random.nextInt(4) > 0) {
            return transaction;
        }
        if (message instanceof PartitionRef.Builder && random.nextInt(8) > 0) {
            return random.nextInt(12) == 0
                    ? pick(internal)
                    : existing.toBuilder().setPartition(random.nextInt(2)).build();
        }
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isRepeated()) {
                for (int left = random.nextInt(3); left > 0; left--) {
                    message.addRepeatedField(field, valueOf(field, message));
                }
            } else if (random.nextInt(field.hasPresence() && !field.getName().equals("partition") ? 2 : 8) > 0) {
                message.setField(field, valueOf(field, message));
            }
        }
        if (random.nextInt(3) > 0) {
            makeSenseOf(message);
        }
        return message.build();
    }

    /** These have too many fields that must be right at once for chance to get them there. */
    private void makeSenseOf(Message.Builder message) {
        if (message instanceof Enrolment.Builder enrolment) {
            enrolment.setSessionTimeoutMillis(1500).setRebalanceTimeoutMillis(700);
        } else if (message instanceof HeartbeatRequest.Builder heartbeat) {
            heartbeat
                    .setDeparture(Departure.STAYING)
                    .setMemberId("m" + random.nextInt(30))
                    .setMemberEpoch(0);
        } else if (message instanceof InitTransactionsRequest.Builder init) {
            init.setTimeoutMillis(400).getInstanceBuilder();
        } else if (message instanceof CommitOffsetsRequest.Builder commit) {
            commit.setGroup("idle").clearMemberId().getOffsetsBuilderList().forEach(offset -> offset.setOffset(7));
        } else if (message instanceof ProduceRequest.Builder produce && random.nextBoolean()) {
            RecordBatch batch = Batches.builderOf("v")
                    .build(
                            Compression.NONE,
                            transaction.getProducerId(),
                            (short) transaction.getProducerEpoch(),
                            random.nextInt(2));
            batch.stampTransactional();
            produce.setAcks(Acks.ACKS_ALL)
                    .setTransactionalId(transaction.getTransactionalId())
                    .addBatchesBuilder()
                    .setPartition(existing)
                    .setBatch(batch.toByteString());
        }
    }

    private Object valueOf(FieldDescriptor field, Message.Builder owner) {
        return switch (field.getJavaType()) {
            case INT -> (Object) (int) number();
            case LONG -> (Object) number();
            case BOOLEAN -> random.nextBoolean();
            case STRING -> text(field.getName());
            case BYTE_STRING -> batch();
            case ENUM ->
                field.getEnumType()
                        .findValueByNumberCreatingIfUnknown(
                                random.nextInt(10) > 0 ? random.nextInt(3) : (int) number());
            case MESSAGE -> fill(owner.newBuilderForField(field));
            default -> throw new AssertionError("There is no nonsense for " + field);
        };
    }

    private String text(String field) {
        if (random.nextInt(6) == 0) {
            return pick(ODD_TEXTS);
        }
        return switch (field) {
            case "key", "reset" -> pick(TopicSettings.CATALOG.all()).name();
            case "value" -> pick(VALUES);
            default -> pick(TOPICS);
        };
    }

    /** A batch whose checksum matches, whatever else is wrong with it. */
    private ByteString batch() {
        BatchBuilder builder = new BatchBuilder(64);
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            byte[] key = random.nextInt(4) == 0 ? null : new byte[random.nextInt(4)];
            builder.add(number(), key, random.nextInt(5) == 0 ? null : new byte[random.nextInt(300)], List.of());
        }
        Compression compression = random.nextInt(4) > 0 ? Compression.NONE : pick(List.of(Compression.values()));
        RecordBatch built = random.nextBoolean()
                ? builder.build(compression)
                : builder.build(compression, number(), (short) number(), (int) number());
        if (random.nextInt(6) == 0) {
            built.stampTransactional();
        } else if (random.nextInt(20) == 0) {
            built = new Marker(number(), (short) number(), random.nextBoolean(), 0, number(), number(), 0).toBatch(0);
        }
        ByteBuffer bytes = ByteBuffer.wrap(built.toByteString().toByteArray()).putLong(0, number());
        if (random.nextInt(3) == 0) {
            bytes.putInt(random.nextInt(Math.min(bytes.limit(), RecordBatch.HEADER_BYTES + 20) - Integer.BYTES), (int)
                    number());
        }
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), CHECKED_FROM, bytes.limit() - CHECKED_FROM);
        return ByteString.copyFrom(bytes.putInt(CHECKSUM_AT, (int) checksum.getValue()));
    }

    private long number() {
        return pick(NUMBERS);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
