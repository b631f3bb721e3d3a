package io.keelson.cli;

import io.keelson.dev.DevLayout;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.settings.SettingType;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number on the command line. One outside its range is wrong usage, and the error gives the range. */
abstract class Within<T> implements ITypeConverter<T> {
    private final SettingType<T> type;

    Within(SettingType<T> type) {
        this.type = type;
    }

    @Override
    public T convert(String text) {
        return type.parser()
                .apply(text)
                .orElseThrow(() ->
                        new TypeConversionException(UserText.quote(text) + " is not " + type.description() + "."));
    }

    static final class Count extends Within<Long> {
        Count() {
            super(SettingType.longs(0, Long.MAX_VALUE));
        }
    }

    static final class Partition extends Within<Integer> {
        Partition() {
            super(SettingType.ints(0, Limits.MAX_PARTITIONS_PER_TOPIC - 1));
        }
    }

    static final class Seconds extends Within<Integer> {
        Seconds() {
            super(SettingType.ints(1, 86_400));
        }
    }

    static final class Nodes extends Within<Integer> {
        Nodes() {
            super(SettingType.ints(1, DevLayout.MAX_NODES));
        }
    }

    static final class PortOffset extends Within<Integer> {
        PortOffset() {
            super(SettingType.ints(DevLayout.MIN_PORT_OFFSET, DevLayout.MAX_PORT_OFFSET));
        }
    }
}
