package io.keelson.cli;

import io.keelson.client.GroupSeek;
import io.keelson.model.UserText;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Where {@code group seek} moves a group to. */
interface SeekTarget {
    GroupSeek forGroup(String groupId);

    /** Digits alone are an offset. A time with no zone is in this machine's. */
    final class Parser implements ITypeConverter<SeekTarget> {
        @Override
        public SeekTarget convert(String text) {
            try {
                return switch (text) {
                    case "earliest" -> GroupSeek::toEarliest;
                    case "latest" -> GroupSeek::toLatest;
                    default -> text.matches("[0-9]+") ? offset(Long.parseLong(text)) : time(text);
                };
            } catch (DateTimeException | NumberFormatException | ArithmeticException wrong) {
                throw new TypeConversionException(UserText.quote(text)
                        + " is not earliest, latest, an offset of at least 0, or a time such as 2031-05-04T10:00:00Z.");
            }
        }

        private static SeekTarget offset(long offset) {
            return groupId -> GroupSeek.toOffset(groupId, offset);
        }

        private static SeekTarget time(String text) {
            Instant time = Instant.ofEpochMilli(instantOf(text).toEpochMilli());
            return groupId -> GroupSeek.toTime(groupId, time);
        }

        private static Instant instantOf(String text) {
            if (!text.contains("T")) {
                return LocalDate.parse(text)
                        .atStartOfDay(ZoneId.systemDefault())
                        .toInstant();
            }
            return text.matches(".*T.*[Z+-].*")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDateTime.parse(text).atZone(ZoneId.systemDefault()).toInstant();
        }
    }
}
