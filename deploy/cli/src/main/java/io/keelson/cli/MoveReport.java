package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.client.BalanceReport;
import io.keelson.client.MoveProgress;
import io.keelson.client.ReplicaMove;
import io.keelson.tools.Amounts;
import java.util.List;
import java.util.Locale;

/** Moves, under way or planned, for people and for scripts. */
final class MoveReport {
    private MoveReport() {}

    static String text(List<MoveProgress> moves) {
        Table table = new Table("PARTITION", "FROM", "TO", "SIZE", "COPIED", "AWAITING");
        for (MoveProgress each : moves) {
            table.add(
                    each.move().topicPartition(),
                    each.move().from(),
                    each.move().to(),
                    each.sizeBytes().isPresent() ? Amounts.size(each.sizeBytes().getAsLong()) : "",
                    each.copied().isPresent() ? Amounts.percent(each.copied().getAsDouble()) : "no leader",
                    each.awaited());
        }
        return table.toString();
    }

    static String json(List<MoveProgress> moves) {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        for (MoveProgress each : moves) {
            ObjectNode row = add(json, each.move());
            each.sizeBytes().ifPresent(bytes -> row.put("sizeBytes", bytes));
            each.copied().ifPresent(share -> row.put("copied", share));
            each.awaited().forEach(row.putArray("awaiting")::add);
        }
        return Json.text(json);
    }

    static String text(BalanceReport plan) {
        Table table = new Table("PARTITION", "FROM", "TO", "SIZE", "CAUSE");
        for (BalanceReport.Step step : plan.steps()) {
            table.add(
                    step.move().topicPartition(),
                    step.move().from(),
                    step.move().to(),
                    Amounts.size(step.sizeBytes()),
                    causeOf(step));
        }
        return table.toString();
    }

    static String json(BalanceReport plan) {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("hasMore", plan.hasMore());
        ArrayNode moves = json.putArray("moves");
        plan.steps()
                .forEach(step -> add(moves, step.move())
                        .put("sizeBytes", step.sizeBytes())
                        .put("cause", causeOf(step)));
        plan.obstacles().forEach(json.putArray("obstacles")::add);
        return Json.text(json);
    }

    static ObjectNode putSides(ObjectNode json, ReplicaMove move) {
        move.from().forEach(json.putArray("from")::add);
        move.to().forEach(json.putArray("to")::add);
        return json;
    }

    private static ObjectNode add(ArrayNode moves, ReplicaMove move) {
        return putSides(
                moves.addObject()
                        .put("topic", move.topicPartition().topic())
                        .put("partition", move.topicPartition().partition()),
                move);
    }

    private static String causeOf(BalanceReport.Step step) {
        return step.cause().name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
